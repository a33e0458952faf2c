---
expected:
  about: Docker without cri-dockerd cannot go to 1.24.
  verdict: blocked
  findings:
  - check: runtime-unsupported
    severity: blocker
    hosts:
    - cp-1
    - worker-1
  may:
  - pause-image-mismatch
  - pause-image-unpinned
  - image-repository-retired
  - kubelet-flag-removed
inventory:
  inventory.yml: |
    all:
      vars: {ansible_connection: local, lockstep_root: '{{ inventory_dir }}/nodes/{{ inventory_hostname }}', lockstep_target_version: 1.24.3}
      hosts:
        cp-1:
          lockstep_versions: {kubelet: 1.23.6, kubeadm: 1.23.6, docker: 20.10.12, containerd: 1.4.4}
        worker-1:
          lockstep_versions: {kubelet: 1.23.6, kubeadm: 1.23.6, docker: 20.10.12, containerd: 1.4.4}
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
        'image: registry.k8s.io/etcd:3.5.21-0': 'image: k8s.gcr.io/etcd:3.5.1-0'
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
        'image: registry.k8s.io/kube-apiserver:v1.33.4': 'image: k8s.gcr.io/kube-apiserver:v1.23.6'
        ? |2
            priority: 2000001000
        : ''
      /etc/kubernetes/manifests/kube-controller-manager.yaml:
        'image: registry.k8s.io/kube-controller-manager:v1.33.4': 'image: k8s.gcr.io/kube-controller-manager:v1.23.6'
        ? |2
            priority: 2000001000
        : ''
      /etc/kubernetes/manifests/kube-scheduler.yaml:
        'image: registry.k8s.io/kube-scheduler:v1.33.4': 'image: k8s.gcr.io/kube-scheduler:v1.23.6'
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
      /usr/lib/systemd/system/docker.service: |
        [Unit]
        Description=Docker

        [Service]
        ExecStart=/usr/bin/dockerd -H fd://
        Restart=always

        [Install]
        WantedBy=multi-user.target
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
        ? |2
                infoBufferSize: "0"
              text:
        : ''
        'volumeStatsAggPeriod: 0s': |-
          volumeStatsAggPeriod: 0s
          cgroupDriver: systemd
      /var/lib/kubelet/kubeadm-flags.env: |
        KUBELET_KUBEADM_ARGS="--network-plugin=cni --pod-infra-container-image=k8s.gcr.io/pause:3.6"
  worker-1:
    base: worker
    files:
      /etc/containerd/config.toml: |
        disabled_plugins = ["cri"]
      /etc/docker/daemon.json: |
        {"exec-opts": ["native.cgroupdriver=systemd"]}
      /usr/lib/systemd/system/docker.service: |
        [Unit]
        Description=Docker

        [Service]
        ExecStart=/usr/bin/dockerd -H fd://
        Restart=always

        [Install]
        WantedBy=multi-user.target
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
        ? |2
                infoBufferSize: "0"
              text:
        : ''
        'volumeStatsAggPeriod: 0s': |-
          volumeStatsAggPeriod: 0s
          cgroupDriver: systemd
      /var/lib/kubelet/kubeadm-flags.env: |
        KUBELET_KUBEADM_ARGS="--network-plugin=cni --pod-infra-container-image=k8s.gcr.io/pause:3.6"
