---
expected:
  about: The drop-in for standalone etcd hosts was left on a control-plane node. On the etcd host it is right.
  verdict: blocked
  findings:
  - check: kubelet-unit-overridden
    severity: blocker
    hosts:
    - cp-1
    file: /etc/systemd/system/kubelet.service.d/20-etcd-service-manager.conf
  nodes:
    etcd-1:
      role: etcd
  may:
  - pause-image-mismatch
  - pause-image-unpinned
  - image-repository-retired
  repaired:
  - kubelet-unit-overridden
inventory:
  inventory.yml: |
    all:
      vars: {ansible_connection: local, lockstep_root: '{{ inventory_dir }}/nodes/{{ inventory_hostname }}'}
      hosts:
        cp-1:
          lockstep_versions: {kubelet: 1.18.6, kubeadm: 1.18.6, docker: 19.03.12, containerd: 1.4.4}
        etcd-1:
          lockstep_versions: {kubelet: 1.18.6, kubeadm: 1.18.6, docker: 19.03.12, containerd: 1.4.4}
nodes:
  cp-1:
    base: control_plane
    files:
      /etc/containerd/config.toml: |
        disabled_plugins = ["cri"]
      /etc/docker/daemon.json: |
        {"exec-opts": ["native.cgroupdriver=systemd"]}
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
        'image: registry.k8s.io/kube-apiserver:v1.33.4': 'image: k8s.gcr.io/kube-apiserver:v1.18.6'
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
        'image: registry.k8s.io/kube-controller-manager:v1.33.4': 'image: k8s.gcr.io/kube-controller-manager:v1.18.6'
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
            image: k8s.gcr.io/kube-scheduler:v1.18.6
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
      /etc/os-release: |
        ID="centos"
        ID_LIKE="rhel fedora"
      /etc/sysconfig/kubelet: |
        KUBELET_EXTRA_ARGS=
      /etc/systemd/system/kubelet.service.d/20-etcd-service-manager.conf: |
        [Service]
        ExecStart=
        ExecStart=/usr/bin/kubelet --address=127.0.0.1 --pod-manifest-path=/etc/kubernetes/manifests --cgroup-driver=systemd
        Restart=always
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
        KUBELET_KUBEADM_ARGS="--network-plugin=cni --pod-infra-container-image=k8s.gcr.io/pause:3.2"
      /etc/default/kubelet: null
      /etc/kubernetes/manifests/etcd.yaml: null
  etcd-1:
    base: worker
    files:
      /etc/containerd/config.toml: |
        disabled_plugins = ["cri"]
      /etc/docker/daemon.json: |
        {"exec-opts": ["native.cgroupdriver=systemd"]}
      /etc/hostname: 'etcd-1

        '
      /etc/kubernetes/manifests/etcd.yaml: |
        apiVersion: v1
        kind: Pod
        metadata:
          annotations:
            kubeadm.kubernetes.io/etcd.advertise-client-urls: https://192.0.2.10:2379
          creationTimestamp: null
          labels:
            component: etcd
            tier: control-plane
          name: etcd
          namespace: kube-system
        spec:
          containers:
          - command:
            - etcd
            - --advertise-client-urls=https://192.0.2.10:2379
            - --cert-file=/etc/kubernetes/pki/etcd/server.crt
            - --client-cert-auth=true
            - --data-dir=/var/lib/etcd
            - --initial-advertise-peer-urls=https://192.0.2.10:2380
            - --initial-cluster=etcd-1=https://192.0.2.10:2380
            - --key-file=/etc/kubernetes/pki/etcd/server.key
            - --listen-client-urls=https://127.0.0.1:2379,https://192.0.2.10:2379
            - --listen-metrics-urls=http://127.0.0.1:2381
            - --listen-peer-urls=https://192.0.2.10:2380
            - --name=etcd-1
            - --peer-cert-file=/etc/kubernetes/pki/etcd/peer.crt
            - --peer-client-cert-auth=true
            - --peer-key-file=/etc/kubernetes/pki/etcd/peer.key
            - --peer-trusted-ca-file=/etc/kubernetes/pki/etcd/ca.crt
            - --snapshot-count=10000
            - --trusted-ca-file=/etc/kubernetes/pki/etcd/ca.crt
            image: k8s.gcr.io/etcd:3.4.3-0
            imagePullPolicy: IfNotPresent
            livenessProbe:
              failureThreshold: 8
              httpGet:
                host: 127.0.0.1
                path: /health
                port: 2381
                scheme: HTTP
              initialDelaySeconds: 15
              timeoutSeconds: 15
            name: etcd
            resources: {}
            volumeMounts:
            - mountPath: /var/lib/etcd
              name: etcd-data
            - mountPath: /etc/kubernetes/pki/etcd
              name: etcd-certs
          hostNetwork: true
          priorityClassName: system-cluster-critical
          volumes:
          - hostPath:
              path: /etc/kubernetes/pki/etcd
              type: DirectoryOrCreate
            name: etcd-certs
          - hostPath:
              path: /var/lib/etcd
              type: DirectoryOrCreate
            name: etcd-data
        status: {}
      /etc/os-release: |
        ID="centos"
        ID_LIKE="rhel fedora"
      /etc/sysconfig/kubelet: |
        KUBELET_EXTRA_ARGS=
      /etc/systemd/system/kubelet.service.d/20-etcd-service-manager.conf: |
        [Service]
        ExecStart=
        ExecStart=/usr/bin/kubelet --address=127.0.0.1 --pod-manifest-path=/etc/kubernetes/manifests --cgroup-driver=systemd
        Restart=always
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
      /etc/default/kubelet: null
      /etc/kubernetes/kubelet.conf: null
      /etc/kubernetes/pki/ca.crt: null
      /var/lib/kubelet/config.yaml: null
      /var/lib/kubelet/kubeadm-flags.env: null
      /var/lib/kubelet/pki/kubelet-client-current.pem: null
