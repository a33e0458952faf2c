---
expected:
  about: On containerd 1.x a harmless-looking import drops the pause image and the cgroup driver.
  verdict: blocked
  findings:
  - check: runtime-setting-ignored
    severity: warning
    hosts:
    - worker-1
  - check: cgroup-driver-mismatch
    severity: blocker
    hosts:
    - worker-1
  may:
  - pause-image-mismatch
  repaired:
  - pause-image-mismatch
  nodes:
    worker-1:
      runtime:
        sandbox_image: registry.k8s.io/pause:3.8
        cgroup_driver: cgroupfs
inventory:
  inventory.yml: |
    all:
      vars: {ansible_connection: local, lockstep_root: '{{ inventory_dir }}/nodes/{{ inventory_hostname }}'}
      hosts:
        cp-1:
          lockstep_versions: {kubelet: 1.32.3, kubeadm: 1.32.3, containerd: 1.7.24}
        worker-1:
          lockstep_versions: {kubelet: 1.32.3, kubeadm: 1.32.3, containerd: 1.7.24}
nodes:
  cp-1:
    base: control_plane
    files:
      /etc/containerd/config.toml:
        'sandbox_image = "registry.k8s.io/pause:3.10.1"  # keep in step with kubeadm': 'sandbox_image = "registry.k8s.io/pause:3.10"  # keep in step with kubeadm'
      /etc/kubernetes/manifests/etcd.yaml:
        'image: registry.k8s.io/etcd:3.5.21-0': 'image: registry.k8s.io/etcd:3.5.16-0'
      /etc/kubernetes/manifests/kube-apiserver.yaml:
        'image: registry.k8s.io/kube-apiserver:v1.33.4': 'image: registry.k8s.io/kube-apiserver:v1.32.3'
      /etc/kubernetes/manifests/kube-controller-manager.yaml:
        'image: registry.k8s.io/kube-controller-manager:v1.33.4': 'image: registry.k8s.io/kube-controller-manager:v1.32.3'
      /etc/kubernetes/manifests/kube-scheduler.yaml:
        'image: registry.k8s.io/kube-scheduler:v1.33.4': 'image: registry.k8s.io/kube-scheduler:v1.32.3'
      /var/lib/kubelet/kubeadm-flags.env: |
        KUBELET_KUBEADM_ARGS="--container-runtime-endpoint=unix:///run/containerd/containerd.sock --pod-infra-container-image=registry.k8s.io/pause:3.10"
  worker-1:
    base: worker
    files:
      /etc/containerd/conf.d/layers.toml: |
        version = 2
        [plugins."io.containerd.grpc.v1.cri".containerd]
          discard_unpacked_layers = false
      /etc/containerd/config.toml:
        version = 2: |-
          version = 2
          imports = ["/etc/containerd/conf.d/*.toml"]
        'sandbox_image = "registry.k8s.io/pause:3.10.1"  # keep in step with kubeadm': 'sandbox_image = "registry.k8s.io/pause:3.10"  # keep in step with kubeadm'
      /var/lib/kubelet/kubeadm-flags.env: |
        KUBELET_KUBEADM_ARGS="--container-runtime-endpoint=unix:///run/containerd/containerd.sock --pod-infra-container-image=registry.k8s.io/pause:3.10"
