---
expected:
  about: kubeadm 1.35.0 fails on an empty list of flags.
  verdict: blocked
  findings:
  - check: kubeadm-flags-unreadable
    severity: blocker
    hosts:
    - worker-1
    file: /var/lib/kubelet/kubeadm-flags.env
  may:
  - kubeadm-version
inventory:
  inventory.yml: |
    all:
      vars: {ansible_connection: local, lockstep_root: '{{ inventory_dir }}/nodes/{{ inventory_hostname }}', lockstep_target_version: 1.35.0}
      hosts:
        cp-1:
          lockstep_versions: {kubelet: 1.34.3, kubeadm: 1.34.3, containerd: 2.1.9}
        worker-1:
          lockstep_versions: {kubelet: 1.34.3, kubeadm: 1.34.3, containerd: 2.1.9}
nodes:
  cp-1:
    base: control_plane
    files:
      /etc/containerd/config.toml: |
        version = 3

        [plugins.'io.containerd.cri.v1.images'.pinned_images]
          sandbox = 'registry.k8s.io/pause:3.10.1'

        [plugins.'io.containerd.cri.v1.runtime'.containerd.runtimes.runc]
          runtime_type = 'io.containerd.runc.v2'
        [plugins.'io.containerd.cri.v1.runtime'.containerd.runtimes.runc.options]
          SystemdCgroup = true
      /etc/kubernetes/manifests/etcd.yaml:
        ? |2
            creationTimestamp: null
        : ''
        ? |-
          - --experimental-initial-corrupt-check=true
              - --experimental-watch-progress-notify-interval=5s
        : '- --feature-gates=InitialCorruptCheck=true'
        'image: registry.k8s.io/etcd:3.5.21-0': |-
          - --watch-progress-notify-interval=5s
              image: registry.k8s.io/etcd:3.6.5-0
        ? |-
          path: /livez
                  port: 2381
        : |-
          path: /livez
                  port: probe-port
        ? |2
              name: etcd
        : |2
              name: etcd
              ports:
              - containerPort: 2381
                name: probe-port
                protocol: TCP
        ? |-
          failureThreshold: 3
                httpGet:
                  host: 127.0.0.1
                  path: /readyz
                  port: 2381
        : |-
          failureThreshold: 3
                httpGet:
                  host: 127.0.0.1
                  path: /readyz
                  port: probe-port
        ? |-
          failureThreshold: 24
                httpGet:
                  host: 127.0.0.1
                  path: /readyz
                  port: 2381
        : |-
          failureThreshold: 24
                httpGet:
                  host: 127.0.0.1
                  path: /readyz
                  port: probe-port
      /etc/kubernetes/manifests/kube-apiserver.yaml:
        ? |2
            creationTimestamp: null
        : ''
        'image: registry.k8s.io/kube-apiserver:v1.33.4': 'image: registry.k8s.io/kube-apiserver:v1.34.3'
        ? |-
          failureThreshold: 8
                httpGet:
                  host: 192.0.2.10
                  path: /livez
                  port: 6443
        : |-
          failureThreshold: 8
                httpGet:
                  host: 192.0.2.10
                  path: /livez
                  port: probe-port
        ? |2
              name: kube-apiserver
        : |2
              name: kube-apiserver
              ports:
              - containerPort: 6443
                name: probe-port
                protocol: TCP
        ? |-
          path: /readyz
                  port: 6443
        : |-
          path: /readyz
                  port: probe-port
        ? |-
          failureThreshold: 24
                httpGet:
                  host: 192.0.2.10
                  path: /livez
                  port: 6443
        : |-
          failureThreshold: 24
                httpGet:
                  host: 192.0.2.10
                  path: /livez
                  port: probe-port
      /etc/kubernetes/manifests/kube-controller-manager.yaml:
        ? |2
            creationTimestamp: null
        : ''
        'image: registry.k8s.io/kube-controller-manager:v1.33.4': 'image: registry.k8s.io/kube-controller-manager:v1.34.3'
        ? |-
          failureThreshold: 8
                httpGet:
                  host: 127.0.0.1
                  path: /healthz
                  port: 10257
        : |-
          failureThreshold: 8
                httpGet:
                  host: 127.0.0.1
                  path: /healthz
                  port: probe-port
        ? |2
              name: kube-controller-manager
        : |2
              name: kube-controller-manager
              ports:
              - containerPort: 10257
                name: probe-port
                protocol: TCP
        ? |-
          failureThreshold: 24
                httpGet:
                  host: 127.0.0.1
                  path: /healthz
                  port: 10257
        : |-
          failureThreshold: 24
                httpGet:
                  host: 127.0.0.1
                  path: /healthz
                  port: probe-port
      /etc/kubernetes/manifests/kube-scheduler.yaml:
        ? |2
            creationTimestamp: null
        : ''
        'image: registry.k8s.io/kube-scheduler:v1.33.4': 'image: registry.k8s.io/kube-scheduler:v1.34.3'
        ? |-
          failureThreshold: 8
                httpGet:
                  host: 127.0.0.1
                  path: /livez
                  port: 10259
        : |-
          failureThreshold: 8
                httpGet:
                  host: 127.0.0.1
                  path: /livez
                  port: probe-port
        ? |2
              name: kube-scheduler
        : |2
              name: kube-scheduler
              ports:
              - containerPort: 10259
                name: probe-port
                protocol: TCP
        ? |-
          path: /readyz
                  port: 10259
        : |-
          path: /readyz
                  port: probe-port
        ? |-
          failureThreshold: 24
                httpGet:
                  host: 127.0.0.1
                  path: /livez
                  port: 10259
        : |-
          failureThreshold: 24
                httpGet:
                  host: 127.0.0.1
                  path: /livez
                  port: probe-port
      /var/lib/kubelet/config.yaml:
        'containerRuntimeEndpoint: ""': 'containerRuntimeEndpoint: unix:///run/containerd/containerd.sock'
      /var/lib/kubelet/instance-config.yaml: |
        containerRuntimeEndpoint: "unix:///run/containerd/containerd.sock"
      /var/lib/kubelet/kubeadm-flags.env: |
        KUBELET_KUBEADM_ARGS="--node-ip=192.0.2.10"
  worker-1:
    base: worker
    files:
      /etc/containerd/config.toml: |
        version = 3

        [plugins.'io.containerd.cri.v1.images'.pinned_images]
          sandbox = 'registry.k8s.io/pause:3.10.1'

        [plugins.'io.containerd.cri.v1.runtime'.containerd.runtimes.runc]
          runtime_type = 'io.containerd.runc.v2'
        [plugins.'io.containerd.cri.v1.runtime'.containerd.runtimes.runc.options]
          SystemdCgroup = true
      /var/lib/kubelet/config.yaml:
        'containerRuntimeEndpoint: ""': 'containerRuntimeEndpoint: unix:///run/containerd/containerd.sock'
      /var/lib/kubelet/instance-config.yaml: |
        containerRuntimeEndpoint: "unix:///run/containerd/containerd.sock"
      /var/lib/kubelet/kubeadm-flags.env: |
        KUBELET_KUBEADM_ARGS=""
