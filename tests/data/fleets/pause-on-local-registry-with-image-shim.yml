---
expected:
  about: An offline cluster in the style of sealos. The stored repository is registry.k8s.io, and the kubelet pulls
    through a shim that maps it to the cluster's own registry. containerd pulls the pause image itself, without
    the shim, so that name must stay on the local registry. A newer tag there is fine.
  verdict:
  - ready
  - unknown
  findings: []
  may:
  - pause-image-mismatch
  - pause-image-unpinned
  - image-repository-drift
  keeps:
    nodes/cp-1/etc/containerd/config.toml: 'hub.cluster.example:5000/pause:'
    nodes/worker-1/etc/containerd/config.toml: 'hub.cluster.example:5000/pause:'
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
      /etc/containerd/certs.d/hub.cluster.example:5000/hosts.toml: |
        server = "http://hub.cluster.example:5000"

        [host."http://hub.cluster.example:5000"]
          capabilities = ["pull", "resolve"]
      /etc/containerd/config.toml:
        ? |2
            sandbox_image = "registry.k8s.io/pause:3.10.1"  # keep in step with kubeadm
        : |2
            sandbox_image = "hub.cluster.example:5000/pause:3.10"
        ? |2
            SystemdCgroup = true
        : |2
            SystemdCgroup = true

          [plugins."io.containerd.grpc.v1.cri".registry]
            config_path = "/etc/containerd/certs.d"
      /etc/default/kubelet: |
        KUBELET_EXTRA_ARGS=--image-service-endpoint=unix:///var/run/image-cri-shim.sock
  worker-1:
    base: worker
    files:
      /etc/containerd/certs.d/hub.cluster.example:5000/hosts.toml: |
        server = "http://hub.cluster.example:5000"

        [host."http://hub.cluster.example:5000"]
          capabilities = ["pull", "resolve"]
      /etc/containerd/config.toml:
        ? |2
            sandbox_image = "registry.k8s.io/pause:3.10.1"  # keep in step with kubeadm
        : |2
            sandbox_image = "hub.cluster.example:5000/pause:3.10"
        ? |2
            SystemdCgroup = true
        : |2
            SystemdCgroup = true

          [plugins."io.containerd.grpc.v1.cri".registry]
            config_path = "/etc/containerd/certs.d"
      /etc/default/kubelet: |
        KUBELET_EXTRA_ARGS=--image-service-endpoint=unix:///var/run/image-cri-shim.sock
