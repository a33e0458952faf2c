---
expected:
  about: The NVIDIA toolkit copies the whole CRI table into its drop-in, and deletes the drop-in when its pod stops.
    A repair of the drop-in alone is then lost, so the main file needs the image too.
  verdict: ready
  findings:
  - check: pause-image-mismatch
    severity: warning
    hosts:
    - worker-1
    found: registry.k8s.io/pause:3.10
  repaired:
  - pause-image-mismatch
  keeps:
    nodes/worker-1/etc/containerd/config.toml: registry.k8s.io/pause:3.10.1
    nodes/worker-1/etc/containerd/conf.d/99-nvidia.toml: registry.k8s.io/pause:3.10.1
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
      /etc/containerd/conf.d/99-nvidia.toml: |
        version = 2

        [plugins."io.containerd.grpc.v1.cri"]
          sandbox_image = "registry.k8s.io/pause:3.10"

        [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
          runtime_type = "io.containerd.runc.v2"
        [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc.options]
          SystemdCgroup = true

        [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.nvidia]
          runtime_type = "io.containerd.runc.v2"
        [plugins."io.containerd.grpc.v1.cri".containerd.runtimes.nvidia.options]
          BinaryName = "/usr/local/nvidia/toolkit/nvidia-container-runtime"
          SystemdCgroup = true
      /etc/containerd/config.toml:
        ? "# Looked after by the platform team.\n"
        : ''
        ? "version = 2\n"
        : |
          version = 2
          imports = ["/etc/containerd/conf.d/*.toml"]
        ? "  sandbox_image = \"registry.k8s.io/pause:3.10.1\"  # keep in step with kubeadm\n"
        : "  sandbox_image = \"registry.k8s.io/pause:3.10\"\n"
