---
expected:
  about: No release has a gate of this name; it has one letter too many. The data for 1.34 comes from the real programs,
    so this can be told.
  verdict: blocked
  findings:
  - severity: blocker
    hosts:
    - worker-1
    mentions:
    - RotateKubeletServerCertificates
    file: config.yaml
  playbooks: false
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
        ? "volumeStatsAggPeriod: 0s\n"
        : |
          volumeStatsAggPeriod: 0s
          featureGates:
            RotateKubeletServerCertificates: true
