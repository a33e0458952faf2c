---
expected:
  about: Every node has the target's pause tag, from the operator's own registry and pinned by digest. No variable
    asks for a move.
  verdict: ready
  findings: []
  may:
  - pause-image-mismatch
  untouched:
  - nodes/cp-1/etc/containerd/config.toml
  - nodes/worker-1/etc/containerd/config.toml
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
    files:
      /etc/containerd/config.toml:
        ? |2
            sandbox_image = "registry.k8s.io/pause:3.10.1"  # keep in step with kubeadm
        : |2
            sandbox_image = "registry.example.com/hardened/pause:3.10.1@sha256:2d711642b726b04401627ca9fbac32f5c8530fb1903cc4db02258717921a4881"
  worker-1:
    base: worker
    files:
      /etc/containerd/config.toml:
        ? |2
            sandbox_image = "registry.k8s.io/pause:3.10.1"  # keep in step with kubeadm
        : |2
            sandbox_image = "registry.example.com/hardened/pause:3.10.1@sha256:2d711642b726b04401627ca9fbac32f5c8530fb1903cc4db02258717921a4881"
