---
expected:
  about: One of two gates does not exist in the target.
  verdict: blocked
  findings:
  - check: feature-gate-removed
    severity: blocker
    hosts:
    - cp-1
    found: JobPodFailurePolicy
    file: kube-apiserver.yaml
  may:
  - config-drift
inventory:
  inventory.yml: |
    all:
      vars: {ansible_connection: local, lockstep_root: '{{ inventory_dir }}/nodes/{{ inventory_hostname }}', lockstep_target_version: 1.33.4}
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
        '- --allow-privileged=true': |-
          - --allow-privileged=true
              - --feature-gates=RotateKubeletServerCertificate=true,JobPodFailurePolicy=true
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
      /etc/containerd/config.toml:
        'sandbox_image = "registry.k8s.io/pause:3.10.1"  # keep in step with kubeadm': 'sandbox_image = "registry.k8s.io/pause:3.10"  # keep in step with kubeadm'
      /var/lib/kubelet/kubeadm-flags.env: |
        KUBELET_KUBEADM_ARGS="--container-runtime-endpoint=unix:///run/containerd/containerd.sock --pod-infra-container-image=registry.k8s.io/pause:3.10"
