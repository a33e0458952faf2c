---
expected:
  about: The capability `referrers` came with containerd 2.2. Earlier releases drop the whole file for it, with
    its mirror.
  verdict:
  - ready
  - blocked
  findings:
  - severity:
    - warning
    - blocker
    hosts:
    - worker-1
    file: registry.k8s.io/hosts.toml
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
      /etc/containerd/certs.d/registry.k8s.io/hosts.toml: |
        [host."https://mirror.example.com"]
          capabilities = ["pull", "resolve", "referrers"]
      /etc/containerd/config.toml:
        ? "  SystemdCgroup = true\n"
        : |2
            SystemdCgroup = true

          [plugins."io.containerd.grpc.v1.cri".registry]
            config_path = "/etc/containerd/certs.d"
