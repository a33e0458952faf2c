---
expected:
  about: A waiver names worker-[10:13], as reports print ranges. It must not cover worker-1.
  verdict: blocked
  findings:
  - check: kubelet-flag-removed
    severity: blocker
    hosts:
    - worker-1
inventory:
  group_vars/all.yml: |
    lockstep_ignore:
      - check: kubelet-flag-removed
        hosts: worker-[10:13]
        reason: these four are being replaced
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
      /etc/default/kubelet: |
        KUBELET_EXTRA_ARGS=--container-runtime=remote
