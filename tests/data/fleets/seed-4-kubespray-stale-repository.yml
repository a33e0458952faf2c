---
expected:
  about: An inventory copied years ago, with the old group names, still sets a dead repository.
  verdict: blocked
  findings:
  - check: image-repository-retired
    severity: blocker
    hosts:
    - cp-1
    - worker-1
    found: gcr.io/google-containers
    file: group_vars/k8s-cluster/k8s-cluster.yml
    line: 6
  may:
  - pause-image-mismatch
  - pause-image-unpinned
  - image-repository-retired
  - image-repository-drift
  - kubespray-variable
inventory:
  group_vars/all/trees.yml: |
    ansible_connection: local
    lockstep_root: '{{ inventory_dir }}/nodes/{{ inventory_hostname }}'
  group_vars/k8s-cluster/k8s-cluster.yml: |
    ---
    kube_version: v1.19.7
    container_manager: docker

    # kube_image_repo: "registry.example.com"
    kube_image_repo: "gcr.io/google-containers"
  host_vars/cp-1.yml: |
    lockstep_versions:
      containerd: 1.4.4
      docker: 19.03.15
      kubeadm: 1.18.0
      kubelet: 1.18.0
  host_vars/worker-1.yml: |
    lockstep_versions:
      containerd: 1.4.4
      docker: 19.03.15
      kubeadm: 1.18.0
      kubelet: 1.18.0
  inventory.ini: |
    [kube-master]
    cp-1

    [etcd]
    cp-1

    [kube-node]
    worker-1

    [k8s-cluster:children]
    kube-master
    kube-node
nodes:
  cp-1:
    base: control_plane
    files:
      /etc/containerd/config.toml: |
        disabled_plugins = ["cri"]
      /etc/docker/daemon.json: |
        {"exec-opts": ["native.cgroupdriver=systemd"]}
      /etc/kubernetes/kubelet-config.yaml: |
        apiVersion: kubelet.config.k8s.io/v1beta1
        authentication:
          anonymous:
            enabled: false
          webhook:
            cacheTTL: 0s
            enabled: true
          x509:
            clientCAFile: /etc/kubernetes/pki/ca.crt
        authorization:
          mode: Webhook
          webhook:
            cacheAuthorizedTTL: 0s
            cacheUnauthorizedTTL: 0s
        clusterDNS:
        - 10.96.0.10
        clusterDomain: cluster.local
        cpuManagerReconcilePeriod: 0s
        evictionPressureTransitionPeriod: 0s
        fileCheckFrequency: 0s
        healthzBindAddress: 127.0.0.1
        healthzPort: 10248
        httpCheckFrequency: 0s
        imageMinimumGCAge: 0s
        kind: KubeletConfiguration
        nodeStatusReportFrequency: 0s
        nodeStatusUpdateFrequency: 0s
        rotateCertificates: true
        runtimeRequestTimeout: 0s
        staticPodPath: /etc/kubernetes/manifests
        streamingConnectionIdleTimeout: 0s
        syncFrequency: 0s
        volumeStatsAggPeriod: 0s
        cgroupDriver: systemd
      /etc/kubernetes/kubelet.env: |
        KUBE_LOG_LEVEL="--v=2"
        KUBELET_HOSTNAME="--hostname-override=cp-1"

        KUBELET_ARGS="--config=/etc/kubernetes/kubelet-config.yaml \
        --kubeconfig=/etc/kubernetes/kubelet.conf \
        --network-plugin=cni --pod-infra-container-image=gcr.io/google-containers/pause:3.2 \
         "
      /etc/kubernetes/manifests/etcd.yaml:
        ? |2
              - --experimental-initial-corrupt-check=true
              - --experimental-watch-progress-notify-interval=5s
        : ''
        'image: registry.k8s.io/etcd:3.5.21-0': 'image: gcr.io/google-containers/etcd:3.4.3-0'
        'path: /livez': 'path: /health'
        ? |-
          port: 2381
                  scheme: HTTP
                initialDelaySeconds: 10
                periodSeconds: 10
                timeoutSeconds: 15
              name: etcd
        : |-
          port: 2381
                  scheme: HTTP
                initialDelaySeconds: 15
                timeoutSeconds: 15
              name: etcd
        ? |-
          readinessProbe:
                failureThreshold: 3
                httpGet:
                  host: 127.0.0.1
                  path: /readyz
                  port: 2381
                  scheme: HTTP
                periodSeconds: 1
                timeoutSeconds: 15
              resources:
                requests:
                  cpu: 100m
                  memory: 100Mi
              startupProbe:
                failureThreshold: 24
                httpGet:
                  host: 127.0.0.1
                  path: /readyz
                  port: 2381
                  scheme: HTTP
                initialDelaySeconds: 10
                periodSeconds: 10
                timeoutSeconds: 15
        : 'resources: {}'
        ? |-
          priority: 2000001000
            priorityClassName: system-node-critical
            securityContext:
              seccompProfile:
                type: RuntimeDefault
        : 'priorityClassName: system-cluster-critical'
      /etc/kubernetes/manifests/kube-apiserver.yaml:
        '- --etcd-servers=https://127.0.0.1:2379': |-
          - --etcd-servers=https://127.0.0.1:2379
              - --insecure-port=0
        ? |2
              - --service-account-issuer=https://kubernetes.default.svc.cluster.local
        : ''
        ? |2
              - --service-account-signing-key-file=/etc/kubernetes/pki/sa.key
        : ''
        'image: registry.k8s.io/kube-apiserver:v1.33.4': 'image: gcr.io/google-containers/kube-apiserver:v1.18.0'
        ? |-
          failureThreshold: 8
                httpGet:
                  host: 192.0.2.10
                  path: /livez
        : |-
          failureThreshold: 8
                httpGet:
                  host: 192.0.2.10
                  path: /healthz
        ? |-
          port: 6443
                  scheme: HTTPS
                initialDelaySeconds: 10
                periodSeconds: 10
                timeoutSeconds: 15
              name: kube-apiserver
        : |-
          port: 6443
                  scheme: HTTPS
                initialDelaySeconds: 15
                timeoutSeconds: 15
              name: kube-apiserver
        ? |2
              readinessProbe:
                failureThreshold: 3
                httpGet:
                  host: 192.0.2.10
                  path: /readyz
                  port: 6443
                  scheme: HTTPS
                periodSeconds: 1
                timeoutSeconds: 15
        : ''
        ? |2
              startupProbe:
                failureThreshold: 24
                httpGet:
                  host: 192.0.2.10
                  path: /livez
                  port: 6443
                  scheme: HTTPS
                initialDelaySeconds: 10
                periodSeconds: 10
                timeoutSeconds: 15
        : ''
        ? |-
          priority: 2000001000
            priorityClassName: system-node-critical
            securityContext:
              seccompProfile:
                type: RuntimeDefault
        : 'priorityClassName: system-cluster-critical'
      /etc/kubernetes/manifests/kube-controller-manager.yaml:
        '- --leader-elect=true': |-
          - --leader-elect=true
              - --port=0
        'image: registry.k8s.io/kube-controller-manager:v1.33.4': 'image: gcr.io/google-containers/kube-controller-manager:v1.18.0'
        ? |-
          failureThreshold: 8
                httpGet:
                  host: 127.0.0.1
                  path: /healthz
                  port: 10257
                  scheme: HTTPS
                initialDelaySeconds: 10
                periodSeconds: 10
        : |-
          failureThreshold: 8
                httpGet:
                  host: 127.0.0.1
                  path: /healthz
                  port: 10257
                  scheme: HTTPS
                initialDelaySeconds: 15
        ? |2
              startupProbe:
                failureThreshold: 24
                httpGet:
                  host: 127.0.0.1
                  path: /healthz
                  port: 10257
                  scheme: HTTPS
                initialDelaySeconds: 10
                periodSeconds: 10
                timeoutSeconds: 15
        : ''
        ? |-
          priority: 2000001000
            priorityClassName: system-node-critical
            securityContext:
              seccompProfile:
                type: RuntimeDefault
        : 'priorityClassName: system-cluster-critical'
      /etc/kubernetes/manifests/kube-scheduler.yaml: |
        apiVersion: v1
        kind: Pod
        metadata:
          creationTimestamp: null
          labels:
            component: kube-scheduler
            tier: control-plane
          name: kube-scheduler
          namespace: kube-system
        spec:
          containers:
          - command:
            - kube-scheduler
            - --authentication-kubeconfig=/etc/kubernetes/scheduler.conf
            - --authorization-kubeconfig=/etc/kubernetes/scheduler.conf
            - --bind-address=127.0.0.1
            - --kubeconfig=/etc/kubernetes/scheduler.conf
            - --leader-elect=true
            - --port=0
            image: gcr.io/google-containers/kube-scheduler:v1.18.0
            imagePullPolicy: IfNotPresent
            livenessProbe:
              failureThreshold: 8
              httpGet:
                host: 127.0.0.1
                path: /healthz
                port: 10259
                scheme: HTTPS
              initialDelaySeconds: 15
              timeoutSeconds: 15
            name: kube-scheduler
            resources:
              requests:
                cpu: 100m
            volumeMounts:
            - mountPath: /etc/kubernetes/scheduler.conf
              name: kubeconfig
              readOnly: true
          hostNetwork: true
          priorityClassName: system-cluster-critical
          volumes:
          - hostPath:
              path: /etc/kubernetes/scheduler.conf
              type: FileOrCreate
            name: kubeconfig
        status: {}
      /etc/systemd/system/kubelet.service: "[Unit]\nDescription=kubelet\n\n[Service]\nEnvironmentFile=-/etc/kubernetes/kubelet.env\nExecStart=/usr/local/bin/kubelet \\\n\t\t$KUBE_LOG_LEVEL \\\n\t\t$KUBELET_HOSTNAME\
        \ \\\n\t\t$KUBELET_ARGS\nRestart=always\n\n[Install]\nWantedBy=multi-user.target\n"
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
        ? |
          logging:
            flushFrequency: 0
            options:
              json:
                infoBufferSize: "0"
              text:
                infoBufferSize: "0"
            verbosity: 0
          memorySwap: {}
        : ''
        ? |
          shutdownGracePeriod: 0s
          shutdownGracePeriodCriticalPods: 0s
        : ''
        'volumeStatsAggPeriod: 0s': |-
          volumeStatsAggPeriod: 0s
          cgroupDriver: systemd
      /var/lib/kubelet/kubeadm-flags.env: |
        KUBELET_KUBEADM_ARGS="--network-plugin=cni --pod-infra-container-image=gcr.io/google-containers/pause:3.2"
      /etc/default/kubelet: null
      /usr/lib/systemd/system/kubelet.service: null
      /usr/lib/systemd/system/kubelet.service.d/10-kubeadm.conf: null
  worker-1:
    base: worker
    files:
      /etc/containerd/config.toml: |
        disabled_plugins = ["cri"]
      /etc/docker/daemon.json: |
        {"exec-opts": ["native.cgroupdriver=systemd"]}
      /etc/kubernetes/kubelet-config.yaml: |
        apiVersion: kubelet.config.k8s.io/v1beta1
        authentication:
          anonymous:
            enabled: false
          webhook:
            cacheTTL: 0s
            enabled: true
          x509:
            clientCAFile: /etc/kubernetes/pki/ca.crt
        authorization:
          mode: Webhook
          webhook:
            cacheAuthorizedTTL: 0s
            cacheUnauthorizedTTL: 0s
        clusterDNS:
        - 10.96.0.10
        clusterDomain: cluster.local
        cpuManagerReconcilePeriod: 0s
        evictionPressureTransitionPeriod: 0s
        fileCheckFrequency: 0s
        healthzBindAddress: 127.0.0.1
        healthzPort: 10248
        httpCheckFrequency: 0s
        imageMinimumGCAge: 0s
        kind: KubeletConfiguration
        nodeStatusReportFrequency: 0s
        nodeStatusUpdateFrequency: 0s
        rotateCertificates: true
        runtimeRequestTimeout: 0s
        staticPodPath: /etc/kubernetes/manifests
        streamingConnectionIdleTimeout: 0s
        syncFrequency: 0s
        volumeStatsAggPeriod: 0s
        cgroupDriver: systemd
      /etc/kubernetes/kubelet.env: |
        KUBE_LOG_LEVEL="--v=2"
        KUBELET_HOSTNAME="--hostname-override=worker-1"

        KUBELET_ARGS="--config=/etc/kubernetes/kubelet-config.yaml \
        --kubeconfig=/etc/kubernetes/kubelet.conf \
        --network-plugin=cni --pod-infra-container-image=gcr.io/google-containers/pause:3.2 \
         "
      /etc/systemd/system/kubelet.service: "[Unit]\nDescription=kubelet\n\n[Service]\nEnvironmentFile=-/etc/kubernetes/kubelet.env\nExecStart=/usr/local/bin/kubelet \\\n\t\t$KUBE_LOG_LEVEL \\\n\t\t$KUBELET_HOSTNAME\
        \ \\\n\t\t$KUBELET_ARGS\nRestart=always\n\n[Install]\nWantedBy=multi-user.target\n"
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
        ? |
          logging:
            flushFrequency: 0
            options:
              json:
                infoBufferSize: "0"
              text:
                infoBufferSize: "0"
            verbosity: 0
          memorySwap: {}
        : ''
        ? |
          shutdownGracePeriod: 0s
          shutdownGracePeriodCriticalPods: 0s
        : ''
        'volumeStatsAggPeriod: 0s': |-
          volumeStatsAggPeriod: 0s
          cgroupDriver: systemd
      /var/lib/kubelet/kubeadm-flags.env: |
        KUBELET_KUBEADM_ARGS="--network-plugin=cni --pod-infra-container-image=gcr.io/google-containers/pause:3.2"
      /etc/default/kubelet: null
      /usr/lib/systemd/system/kubelet.service: null
      /usr/lib/systemd/system/kubelet.service.d/10-kubeadm.conf: null
