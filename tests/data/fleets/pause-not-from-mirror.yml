---
expected:
  about: An air-gapped cluster; one runtime still names the public pause image.
  verdict: ready
  findings:
  - check: pause-image-mismatch
    severity: warning
    hosts:
    - worker-1
    expected: mirror.example.com:5000/k8s/pause:3.9
    file: /etc/containerd/config.toml
    line: 5
  may:
  - image-repository-drift
  repaired:
  - pause-image-mismatch
inventory:
  inventory.yml: |
    all:
      vars: {ansible_connection: local, lockstep_root: '{{ inventory_dir }}/nodes/{{ inventory_hostname }}'}
      hosts:
        cp-1:
          lockstep_versions: {kubelet: 1.29.4, kubeadm: 1.29.4, containerd: 1.7.24}
        worker-1:
          lockstep_versions: {kubelet: 1.29.4, kubeadm: 1.29.4, containerd: 1.7.24}
nodes:
  cp-1:
    base: control_plane
    files:
      /etc/containerd/config.toml:
        'sandbox_image = "registry.k8s.io/pause:3.10.1"  # keep in step with kubeadm': 'sandbox_image = "mirror.example.com:5000/k8s/pause:3.9"  # keep in step with kubeadm'
      /etc/kubernetes/manifests/etcd.yaml:
        'image: registry.k8s.io/etcd:3.5.21-0': 'image: mirror.example.com:5000/k8s/etcd:3.5.12-0'
        'path: /livez': 'path: /health?exclude=NOSPACE&serializable=true'
        ? |2
              readinessProbe:
                failureThreshold: 3
                httpGet:
                  host: 127.0.0.1
                  path: /readyz
                  port: 2381
                  scheme: HTTP
                periodSeconds: 1
                timeoutSeconds: 15
        : ''
        ? |-
          failureThreshold: 24
                httpGet:
                  host: 127.0.0.1
                  path: /readyz
        : |-
          failureThreshold: 24
                httpGet:
                  host: 127.0.0.1
                  path: /health?serializable=false
      /etc/kubernetes/manifests/kube-apiserver.yaml:
        'image: registry.k8s.io/kube-apiserver:v1.33.4': 'image: mirror.example.com:5000/k8s/kube-apiserver:v1.29.4'
      /etc/kubernetes/manifests/kube-controller-manager.yaml:
        'image: registry.k8s.io/kube-controller-manager:v1.33.4': 'image: mirror.example.com:5000/k8s/kube-controller-manager:v1.29.4'
      /etc/kubernetes/manifests/kube-scheduler.yaml:
        'image: registry.k8s.io/kube-scheduler:v1.33.4': 'image: mirror.example.com:5000/k8s/kube-scheduler:v1.29.4'
        ? |-
          failureThreshold: 8
                httpGet:
                  host: 127.0.0.1
                  path: /livez
        : |-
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
        ? |-
          failureThreshold: 24
                httpGet:
                  host: 127.0.0.1
                  path: /livez
        : |-
          failureThreshold: 24
                httpGet:
                  host: 127.0.0.1
                  path: /healthz
      /var/lib/kubelet/config.yaml:
        ? |
          crashLoopBackOff: {}
        : ''
        ? |2
              text:
                infoBufferSize: "0"
        : ''
      /var/lib/kubelet/kubeadm-flags.env: |
        KUBELET_KUBEADM_ARGS="--container-runtime-endpoint=unix:///run/containerd/containerd.sock --pod-infra-container-image=mirror.example.com:5000/k8s/pause:3.9"
  worker-1:
    base: worker
    files:
      /etc/containerd/config.toml:
        'sandbox_image = "registry.k8s.io/pause:3.10.1"  # keep in step with kubeadm': 'sandbox_image = "registry.k8s.io/pause:3.6"  # keep in step with kubeadm'
      /var/lib/kubelet/config.yaml:
        ? |
          crashLoopBackOff: {}
        : ''
        ? |2
              text:
                infoBufferSize: "0"
        : ''
      /var/lib/kubelet/kubeadm-flags.env: |
        KUBELET_KUBEADM_ARGS="--container-runtime-endpoint=unix:///run/containerd/containerd.sock --pod-infra-container-image=mirror.example.com:5000/k8s/pause:3.9"
