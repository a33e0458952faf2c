---
expected:
  about: A runtime that is not the default one uses a shim that containerd 2 lacks. The pods of its RuntimeClass
    will not start.
  options:
  - -e
  - lockstep_target_runtime_version=2.1.4
  verdict:
  - ready
  - blocked
  findings:
  - severity:
    - warning
    - blocker
    hosts:
    - worker-1
    file: /etc/containerd/config.toml
    mentions:
    - io.containerd.runc.v1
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

          [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.gpu]
            runtime_type = "io.containerd.runc.v1"
