---
expected:
  about: An extra argument that kubelet 1.27 rejects.
  verdict: blocked
  findings:
  - check: kubelet-flag-removed
    severity: blocker
    hosts:
    - worker-1
    found: --container-runtime
    file: /etc/default/kubelet
    line: 1
  repaired:
  - kubelet-flag-removed
inventory:
  inventory.yml: |
    all:
      vars: {ansible_connection: local, lockstep_root: '{{ inventory_dir }}/nodes/{{ inventory_hostname }}', lockstep_target_version: 1.27.1}
      hosts:
        cp-1:
          lockstep_versions: {kubelet: 1.26.4, kubeadm: 1.26.4, containerd: 1.7.24}
        worker-1:
          lockstep_versions: {kubelet: 1.26.4, kubeadm: 1.26.4, containerd: 1.7.24}
nodes:
  cp-1:
    base: control_plane
    files:
      /etc/containerd/config.toml:
        'sandbox_image = "registry.k8s.io/pause:3.10.1"  # keep in step with kubeadm': 'sandbox_image = "registry.k8s.io/pause:3.9"  # keep in step with kubeadm'
      /etc/kubernetes/manifests/etcd.yaml:
        'image: registry.k8s.io/etcd:3.5.21-0': 'image: registry.k8s.io/etcd:3.5.4-0'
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
        ? |2
            priority: 2000001000
        : ''
      /etc/kubernetes/manifests/kube-apiserver.yaml:
        'image: registry.k8s.io/kube-apiserver:v1.33.4': 'image: registry.k8s.io/kube-apiserver:v1.26.4'
        ? |2
            priority: 2000001000
        : ''
      /etc/kubernetes/manifests/kube-controller-manager.yaml:
        'image: registry.k8s.io/kube-controller-manager:v1.33.4': 'image: registry.k8s.io/kube-controller-manager:v1.26.4'
        ? |2
            priority: 2000001000
        : ''
      /etc/kubernetes/manifests/kube-scheduler.yaml:
        'image: registry.k8s.io/kube-scheduler:v1.33.4': 'image: registry.k8s.io/kube-scheduler:v1.26.4'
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
        ? |2
            priority: 2000001000
        : ''
      /var/lib/kubelet/config.yaml:
        ? |
          containerRuntimeEndpoint: ""
        : ''
        ? |
          crashLoopBackOff: {}
        : ''
        ? |
          imageMaximumGCAge: 0s
        : ''
        ? |2
                infoBufferSize: "0"
              text:
        : ''
      /var/lib/kubelet/kubeadm-flags.env: |
        KUBELET_KUBEADM_ARGS="--container-runtime-endpoint=unix:///run/containerd/containerd.sock --pod-infra-container-image=registry.k8s.io/pause:3.9"
  worker-1:
    base: worker
    files:
      /etc/containerd/config.toml:
        'sandbox_image = "registry.k8s.io/pause:3.10.1"  # keep in step with kubeadm': 'sandbox_image = "registry.k8s.io/pause:3.9"  # keep in step with kubeadm'
      /etc/default/kubelet: |
        KUBELET_EXTRA_ARGS="--node-ip=192.0.2.21 --container-runtime=remote"
      /var/lib/kubelet/config.yaml:
        ? |
          containerRuntimeEndpoint: ""
        : ''
        ? |
          crashLoopBackOff: {}
        : ''
        ? |
          imageMaximumGCAge: 0s
        : ''
        ? |2
                infoBufferSize: "0"
              text:
        : ''
      /var/lib/kubelet/kubeadm-flags.env: |
        KUBELET_KUBEADM_ARGS="--container-runtime-endpoint=unix:///run/containerd/containerd.sock --pod-infra-container-image=registry.k8s.io/pause:3.9"
