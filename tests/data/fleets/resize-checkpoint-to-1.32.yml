---
expected:
  about: The format of this checkpoint changed in 1.32, whose kubelet panics on the old one.
  verdict: blocked
  findings:
  - severity: blocker
    hosts:
    - worker-1
    mentions:
    - pod_status_manager_state
  playbooks: false
inventory:
  inventory.yml: |
    all:
      vars:
        ansible_connection: local
        lockstep_root: '{{ inventory_dir }}/nodes/{{ inventory_hostname }}'
        lockstep_target_version: 1.32.3
      hosts:
        cp-1:
          lockstep_versions:
            kubelet: 1.31.4
            kubeadm: 1.31.4
            containerd: 1.7.24
        worker-1:
          lockstep_versions:
            kubelet: 1.31.4
            kubeadm: 1.31.4
            containerd: 1.7.24
nodes:
  cp-1:
    base: control_plane
    files:
      /etc/containerd/config.toml:
        ? "  sandbox_image = \"registry.k8s.io/pause:3.10.1\"  # keep in step with kubeadm\n"
        : "  sandbox_image = \"registry.k8s.io/pause:3.10\"  # keep in step with kubeadm\n"
      /etc/kubernetes/manifests/etcd.yaml:
        ? "    image: registry.k8s.io/etcd:3.5.21-0\n"
        : "    image: registry.k8s.io/etcd:3.5.15-0\n"
      /etc/kubernetes/manifests/kube-apiserver.yaml:
        ? "    image: registry.k8s.io/kube-apiserver:v1.33.4\n"
        : "    image: registry.k8s.io/kube-apiserver:v1.31.4\n"
      /etc/kubernetes/manifests/kube-controller-manager.yaml:
        ? "    image: registry.k8s.io/kube-controller-manager:v1.33.4\n"
        : "    image: registry.k8s.io/kube-controller-manager:v1.31.4\n"
      /etc/kubernetes/manifests/kube-scheduler.yaml:
        ? "    image: registry.k8s.io/kube-scheduler:v1.33.4\n"
        : "    image: registry.k8s.io/kube-scheduler:v1.31.4\n"
      /var/lib/kubelet/kubeadm-flags.env: "KUBELET_KUBEADM_ARGS=\"--container-runtime-endpoint=unix:///run/containerd/containerd.sock\
        \ --pod-infra-container-image=registry.k8s.io/pause:3.10\"\n"
  worker-1:
    base: worker
    files:
      /etc/containerd/config.toml:
        ? "  sandbox_image = \"registry.k8s.io/pause:3.10.1\"  # keep in step with kubeadm\n"
        : "  sandbox_image = \"registry.k8s.io/pause:3.10\"  # keep in step with kubeadm\n"
      /etc/default/kubelet: "KUBELET_EXTRA_ARGS=--feature-gates=InPlacePodVerticalScaling=true\n"
      /var/lib/kubelet/kubeadm-flags.env: "KUBELET_KUBEADM_ARGS=\"--container-runtime-endpoint=unix:///run/containerd/containerd.sock\
        \ --pod-infra-container-image=registry.k8s.io/pause:3.10\"\n"
      /var/lib/kubelet/pod_status_manager_state: '{"allocationEntries":{"0a1b2c3d-0000-4000-8000-000000000001":{"web":{"cpu":"100m"}}},"checksum":1234567890}'
