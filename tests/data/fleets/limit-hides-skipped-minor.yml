---
expected:
  about: The cluster is at 1.31 and the target is 1.33. The control plane is left out, and a tree cannot ask the
    API, so nothing shows that the step is possible.
  options:
  - --limit
  - worker-1
  reconcile: false
  verdict:
  - unknown
  - blocked
  findings: []
  may:
  - upgrade-path
  - kubelet-too-old
inventory:
  inventory.yml: |
    all:
      vars: {ansible_connection: local, lockstep_root: '{{ inventory_dir }}/nodes/{{ inventory_hostname }}', lockstep_target_version: 1.33.4}
      hosts:
        cp-1:
          lockstep_versions: {kubelet: 1.31.4, kubeadm: 1.31.4, containerd: 1.7.24}
        worker-1:
          lockstep_versions: {kubelet: 1.31.4, kubeadm: 1.31.4, containerd: 1.7.24}
nodes:
  cp-1:
    base: control_plane
    files:
      /etc/containerd/config.toml:
        ? |2
            sandbox_image = "registry.k8s.io/pause:3.10.1"  # keep in step with kubeadm
        : |2
            sandbox_image = "registry.k8s.io/pause:3.10"  # keep in step with kubeadm
      /etc/kubernetes/manifests/etcd.yaml:
        ? |2
              image: registry.k8s.io/etcd:3.5.21-0
        : |2
              image: registry.k8s.io/etcd:3.5.15-0
      /etc/kubernetes/manifests/kube-apiserver.yaml:
        ? |2
              image: registry.k8s.io/kube-apiserver:v1.33.4
        : |2
              image: registry.k8s.io/kube-apiserver:v1.31.4
      /etc/kubernetes/manifests/kube-controller-manager.yaml:
        ? |2
              image: registry.k8s.io/kube-controller-manager:v1.33.4
        : |2
              image: registry.k8s.io/kube-controller-manager:v1.31.4
      /etc/kubernetes/manifests/kube-scheduler.yaml:
        ? |2
              image: registry.k8s.io/kube-scheduler:v1.33.4
        : |2
              image: registry.k8s.io/kube-scheduler:v1.31.4
        ? |2
                failureThreshold: 8
                httpGet:
                  host: 127.0.0.1
                  path: /livez
        : |2
                failureThreshold: 8
                httpGet:
                  host: 127.0.0.1
                  path: /healthz
        ? |2
              readinessProbe:
                failureThreshold: 3
                httpGet:
                  host: 127.0.0.1
                  path: /readyz
                  port: 10259
                  scheme: HTTPS
                periodSeconds: 1
                timeoutSeconds: 15
        : ''
        ? |2
                failureThreshold: 24
                httpGet:
                  host: 127.0.0.1
                  path: /livez
        : |2
                failureThreshold: 24
                httpGet:
                  host: 127.0.0.1
                  path: /healthz
      /var/lib/kubelet/config.yaml:
        ? |
          crashLoopBackOff: {}
        : ''
      /var/lib/kubelet/kubeadm-flags.env: |
        KUBELET_KUBEADM_ARGS="--container-runtime-endpoint=unix:///run/containerd/containerd.sock --pod-infra-container-image=registry.k8s.io/pause:3.10"
  worker-1:
    base: worker
    files:
      /etc/containerd/config.toml:
        ? |2
            sandbox_image = "registry.k8s.io/pause:3.10.1"  # keep in step with kubeadm
        : |2
            sandbox_image = "registry.k8s.io/pause:3.10"  # keep in step with kubeadm
      /var/lib/kubelet/config.yaml:
        ? |
          crashLoopBackOff: {}
        : ''
      /var/lib/kubelet/kubeadm-flags.env: |
        KUBELET_KUBEADM_ARGS="--container-runtime-endpoint=unix:///run/containerd/containerd.sock --pod-infra-container-image=registry.k8s.io/pause:3.10"
