---
expected:
  about: CRI-O uses its built-in pause 3.5; kubeadm 1.24 wants 3.7.
  verdict: ready
  findings:
  - check: pause-image-mismatch
    severity: warning
    hosts:
    - cp-1
    - worker-1
    found: k8s.gcr.io/pause:3.5
    expected: k8s.gcr.io/pause:3.7
  may:
  - pause-image-unpinned
  - image-repository-retired
  - runtime-unsupported
  repaired:
  - pause-image-mismatch
inventory:
  inventory.yml: |
    all:
      vars: {ansible_connection: local, lockstep_root: '{{ inventory_dir }}/nodes/{{ inventory_hostname }}'}
      hosts:
        cp-1:
          lockstep_versions: {kubelet: 1.24.1, kubeadm: 1.24.1, cri-o: 1.21.3}
        worker-1:
          lockstep_versions: {kubelet: 1.24.1, kubeadm: 1.24.1, cri-o: 1.21.3}
nodes:
  cp-1:
    base: control_plane
    files:
      /etc/crio/crio.conf: |
        [crio.runtime]
        cgroup_manager = "systemd"

        [crio.image]
        # pause_image = "k8s.gcr.io/pause:3.2"
      /etc/kubernetes/manifests/etcd.yaml:
        ? |2
              - --experimental-watch-progress-notify-interval=5s
        : ''
        'image: registry.k8s.io/etcd:3.5.21-0': 'image: k8s.gcr.io/etcd:3.5.3-0'
        'path: /livez': 'path: /health'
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
                  path: /health
        ? |2
            priority: 2000001000
        : ''
      /etc/kubernetes/manifests/kube-apiserver.yaml:
        'image: registry.k8s.io/kube-apiserver:v1.33.4': 'image: k8s.gcr.io/kube-apiserver:v1.24.3'
        ? |2
            priority: 2000001000
        : ''
      /etc/kubernetes/manifests/kube-controller-manager.yaml:
        'image: registry.k8s.io/kube-controller-manager:v1.33.4': 'image: k8s.gcr.io/kube-controller-manager:v1.24.3'
        ? |2
            priority: 2000001000
        : ''
      /etc/kubernetes/manifests/kube-scheduler.yaml:
        'image: registry.k8s.io/kube-scheduler:v1.33.4': 'image: k8s.gcr.io/kube-scheduler:v1.24.3'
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
      /etc/os-release: |
        ID="centos"
        ID_LIKE="rhel fedora"
      /etc/sysconfig/kubelet: |
        KUBELET_EXTRA_ARGS=
      /usr/lib/systemd/system/crio.service: |
        [Unit]
        Description=CRI-O

        [Service]
        ExecStart=/usr/bin/crio
        Restart=always

        [Install]
        WantedBy=multi-user.target
      /usr/lib/systemd/system/kubelet.service.d/10-kubeadm.conf:
        EnvironmentFile=-/etc/default/kubelet: EnvironmentFile=-/etc/sysconfig/kubelet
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
        KUBELET_KUBEADM_ARGS="--container-runtime=remote --container-runtime-endpoint=unix:///var/run/crio/crio.sock --pod-infra-container-image=k8s.gcr.io/pause:3.7"
      /etc/containerd/config.toml: null
      /etc/default/kubelet: null
      /usr/lib/systemd/system/containerd.service: null
  worker-1:
    base: worker
    files:
      /etc/crio/crio.conf: |
        [crio.runtime]
        cgroup_manager = "systemd"

        [crio.image]
        # pause_image = "k8s.gcr.io/pause:3.2"
      /etc/os-release: |
        ID="centos"
        ID_LIKE="rhel fedora"
      /etc/sysconfig/kubelet: |
        KUBELET_EXTRA_ARGS=
      /usr/lib/systemd/system/crio.service: |
        [Unit]
        Description=CRI-O

        [Service]
        ExecStart=/usr/bin/crio
        Restart=always

        [Install]
        WantedBy=multi-user.target
      /usr/lib/systemd/system/kubelet.service.d/10-kubeadm.conf:
        EnvironmentFile=-/etc/default/kubelet: EnvironmentFile=-/etc/sysconfig/kubelet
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
        KUBELET_KUBEADM_ARGS="--container-runtime=remote --container-runtime-endpoint=unix:///var/run/crio/crio.sock --pod-infra-container-image=k8s.gcr.io/pause:3.7"
      /etc/containerd/config.toml: null
      /etc/default/kubelet: null
      /usr/lib/systemd/system/containerd.service: null
