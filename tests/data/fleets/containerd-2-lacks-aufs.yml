---
expected:
  about: CRI uses the aufs snapshotter, which containerd 2 lacks. Its image service then does not load.
  options:
  - -e
  - lockstep_target_runtime_version=2.1.4
  verdict: blocked
  findings:
  - check: runtime-config-invalid
    severity: blocker
    hosts:
    - worker-1
    file: /etc/containerd/config.toml
    mentions:
    - aufs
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
      /etc/containerd/config.toml:
        ? "  SystemdCgroup = true\n"
        : |2
            SystemdCgroup = true

          [plugins."io.containerd.grpc.v1.cri".containerd]
            snapshotter = "aufs"
