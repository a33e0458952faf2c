---
expected:
  about: The gate works today and at the target; only the minor after it locks it. Without it, exec probes are cut
    off after their timeout, 1 s by default.
  verdict: ready
  findings:
  - check: feature-gate-removed
    severity:
    - warning
    - info
    hosts:
    - worker-1
  untouched:
  - nodes/worker-1/var/lib/kubelet/config.yaml
inventory:
  inventory.yml: |
    all:
      vars: {ansible_connection: local, lockstep_root: '{{ inventory_dir }}/nodes/{{ inventory_hostname }}', lockstep_target_version: 1.34.3}
      hosts:
        cp-1:
          lockstep_versions: {kubelet: 1.33.4, kubeadm: 1.33.4, containerd: 1.7.24}
        worker-1:
          lockstep_versions: {kubelet: 1.33.4, kubeadm: 1.33.4, containerd: 1.7.24}
nodes:
  cp-1:
    base: control_plane
  worker-1:
    base: worker
    files:
      /var/lib/kubelet/config.yaml:
        ? |
          volumeStatsAggPeriod: 0s
        : |
          volumeStatsAggPeriod: 0s
          featureGates:
            ExecProbeTimeout: false
