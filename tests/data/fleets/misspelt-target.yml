---
expected:
  about: The target's variable is misspelt, and the target skips a minor. The run notices the misspelling, so it
    must stop and change nothing.
  verdict:
  - unknown
  - blocked
  findings: []
  may:
  - pause-image-mismatch
  untouched:
  - nodes/cp-1/etc/containerd/config.toml
  - nodes/worker-1/etc/containerd/config.toml
inventory:
  inventory.yml: |
    all:
      vars: {ansible_connection: local, lockstep_root: '{{ inventory_dir }}/nodes/{{ inventory_hostname }}', lockstep_target_verison: 1.35.0}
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
