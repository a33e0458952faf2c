---
expected:
  about: The nodes use a custom pause 3.2; kubeadm 1.21 will ask the private registry for 3.4.1. Only a live audit can see that the tag is missing.
  verdict: ready
  findings:
  - check: pause-image-mismatch
    severity: warning
    hosts:
    - cp-1
    - worker-1
    found: registry.example.com/library/pause:3.2
    expected: registry.example.com/library/pause:3.4.1
    file: /var/lib/kubelet/kubeadm-flags.env
    line: 1
  repaired:
  - pause-image-mismatch
inventory:
  inventory.yml: |
    all:
      vars: {ansible_connection: local, lockstep_root: '{{ inventory_dir }}/nodes/{{ inventory_hostname }}', lockstep_target_version: 1.21.4}
      hosts:
        cp-1:
          lockstep_versions: {kubelet: 1.20.4, kubeadm: 1.20.4, docker: 19.03.15, containerd: 1.4.4}
        worker-1:
          lockstep_versions: {kubelet: 1.20.4, kubeadm: 1.20.4, docker: 19.03.15, containerd: 1.4.4}
nodes:
  cp-1:
    base: control_plane
    files:
      /etc/containerd/config.toml: |
        disabled_plugins = ["cri"]
      /etc/docker/daemon.json: |
        {"exec-opts": ["native.cgroupdriver=systemd"]}
      /etc/kubernetes/manifests/etcd.yaml:
        ? |2
              - --experimental-initial-corrupt-check=true
              - --experimental-watch-progress-notify-interval=5s
        : ''
        'image: registry.k8s.io/etcd:3.5.21-0': 'image: registry.example.com/library/etcd:3.4.13-0'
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
        'cpu: 100m': |-
          cpu: 100m
                  ephemeral-storage: 100Mi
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
        ? |2
            securityContext:
              seccompProfile:
                type: RuntimeDefault
        : ''
      /etc/kubernetes/manifests/kube-apiserver.yaml:
        '- --etcd-servers=https://127.0.0.1:2379': |-
          - --etcd-servers=https://127.0.0.1:2379
              - --insecure-port=0
        'image: registry.k8s.io/kube-apiserver:v1.33.4': 'image: registry.example.com/library/kube-apiserver:v1.20.4'
        ? |2
            priority: 2000001000
        : ''
        ? |2
            securityContext:
              seccompProfile:
                type: RuntimeDefault
        : ''
      /etc/kubernetes/manifests/kube-controller-manager.yaml:
        '- --leader-elect=true': |-
          - --leader-elect=true
              - --port=0
        'image: registry.k8s.io/kube-controller-manager:v1.33.4': 'image: registry.example.com/library/kube-controller-manager:v1.20.4'
        ? |2
            priority: 2000001000
        : ''
        ? |2
            securityContext:
              seccompProfile:
                type: RuntimeDefault
        : ''
      /etc/kubernetes/manifests/kube-scheduler.yaml:
        'image: registry.k8s.io/kube-scheduler:v1.33.4': |-
          - --port=0
              image: registry.example.com/library/kube-scheduler:v1.20.4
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
        ? |2
            securityContext:
              seccompProfile:
                type: RuntimeDefault
        : ''
      /etc/os-release: |
        ID="centos"
        ID_LIKE="rhel fedora"
      /etc/sysconfig/kubelet: |
        KUBELET_EXTRA_ARGS=
      /usr/lib/systemd/system/docker.service: |
        [Unit]
        Description=Docker

        [Service]
        ExecStart=/usr/bin/dockerd -H fd://
        Restart=always

        [Install]
        WantedBy=multi-user.target
      /usr/lib/systemd/system/kubelet.service.d/10-kubeadm.conf:
        EnvironmentFile=-/etc/default/kubelet: EnvironmentFile=-/etc/sysconfig/kubelet
      /var/lib/kubelet/config.yaml:
        ? |
          cgroupDriver: systemd
        : ''
        ? |
          containerRuntimeEndpoint: ""
        : ''
        ? |
          crashLoopBackOff: {}
        : ''
        ? |
          imageMaximumGCAge: 0s
        : ''
        ? |-
          logging:
            flushFrequency: 0
            options:
              json:
                infoBufferSize: "0"
              text:
                infoBufferSize: "0"
            verbosity: 0
          memorySwap: {}
        : 'logging: {}'
        'volumeStatsAggPeriod: 0s': |-
          volumeStatsAggPeriod: 0s
          cgroupDriver: systemd
      /var/lib/kubelet/kubeadm-flags.env: |
        KUBELET_KUBEADM_ARGS="--network-plugin=cni --pod-infra-container-image=registry.example.com/library/pause:3.2"
      /etc/default/kubelet: null
  worker-1:
    base: worker
    files:
      /etc/containerd/config.toml: |
        disabled_plugins = ["cri"]
      /etc/docker/daemon.json: |
        {"exec-opts": ["native.cgroupdriver=systemd"]}
      /etc/os-release: |
        ID="centos"
        ID_LIKE="rhel fedora"
      /etc/sysconfig/kubelet: |
        KUBELET_EXTRA_ARGS=
      /usr/lib/systemd/system/docker.service: |
        [Unit]
        Description=Docker

        [Service]
        ExecStart=/usr/bin/dockerd -H fd://
        Restart=always

        [Install]
        WantedBy=multi-user.target
      /usr/lib/systemd/system/kubelet.service.d/10-kubeadm.conf:
        EnvironmentFile=-/etc/default/kubelet: EnvironmentFile=-/etc/sysconfig/kubelet
      /var/lib/kubelet/config.yaml:
        ? |
          cgroupDriver: systemd
        : ''
        ? |
          containerRuntimeEndpoint: ""
        : ''
        ? |
          crashLoopBackOff: {}
        : ''
        ? |
          imageMaximumGCAge: 0s
        : ''
        ? |-
          logging:
            flushFrequency: 0
            options:
              json:
                infoBufferSize: "0"
              text:
                infoBufferSize: "0"
            verbosity: 0
          memorySwap: {}
        : 'logging: {}'
        'volumeStatsAggPeriod: 0s': |-
          volumeStatsAggPeriod: 0s
          cgroupDriver: systemd
      /var/lib/kubelet/kubeadm-flags.env: |
        KUBELET_KUBEADM_ARGS="--network-plugin=cni --pod-infra-container-image=registry.example.com/library/pause:3.2"
      /etc/default/kubelet: null
