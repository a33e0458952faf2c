---
expected:
  about: A cluster with external etcd, and a bastion in the same inventory.
  verdict: ready
  findings: []
inventory:
  inventory.yml: |
    all:
      vars: {ansible_connection: local, lockstep_root: '{{ inventory_dir }}/nodes/{{ inventory_hostname }}'}
      hosts:
        cp-1:
          lockstep_versions: {kubelet: 1.34.3, kubeadm: 1.34.3, containerd: 2.1.9}
        worker-1:
          lockstep_versions: {kubelet: 1.34.3, kubeadm: 1.34.3, containerd: 2.1.9}
        etcd-1:
          lockstep_versions: {kubelet: 1.34.3, kubeadm: 1.34.3, containerd: 2.1.9}
        bastion:
          lockstep_versions: {}
nodes:
  bastion:
    base: worker
    files:
      /etc/hostname: 'bastion

        '
      /etc/containerd/config.toml: null
      /etc/default/kubelet: null
      /etc/kubernetes/kubelet.conf: null
      /etc/kubernetes/pki/ca.crt: null
      /etc/os-release: null
      /usr/lib/systemd/system/containerd.service: null
      /usr/lib/systemd/system/kubelet.service: null
      /usr/lib/systemd/system/kubelet.service.d/10-kubeadm.conf: null
      /var/lib/kubelet/config.yaml: null
      /var/lib/kubelet/kubeadm-flags.env: null
      /var/lib/kubelet/pki/kubelet-client-current.pem: null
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
        KUBELET_KUBEADM_ARGS="--pod-infra-container-image=registry.k8s.io/pause:3.10.1"
      /etc/kubernetes/manifests/etcd.yaml: null
  etcd-1:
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
      /etc/hostname: 'etcd-1

        '
      /etc/kubernetes/manifests/etcd.yaml: |
        apiVersion: v1
        kind: Pod
        metadata:
          annotations:
            kubeadm.kubernetes.io/etcd.advertise-client-urls: https://192.0.2.10:2379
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
            - --feature-gates=InitialCorruptCheck=true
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
            - --watch-progress-notify-interval=5s
            image: registry.k8s.io/etcd:3.6.5-0
            imagePullPolicy: IfNotPresent
            livenessProbe:
              failureThreshold: 8
              httpGet:
                host: 127.0.0.1
                path: /livez
                port: probe-port
                scheme: HTTP
              initialDelaySeconds: 10
              periodSeconds: 10
              timeoutSeconds: 15
            name: etcd
            ports:
            - containerPort: 2381
              name: probe-port
              protocol: TCP
            readinessProbe:
              failureThreshold: 3
              httpGet:
                host: 127.0.0.1
                path: /readyz
                port: probe-port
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
                port: probe-port
                scheme: HTTP
              initialDelaySeconds: 10
              periodSeconds: 10
              timeoutSeconds: 15
            volumeMounts:
            - mountPath: /var/lib/etcd
              name: etcd-data
            - mountPath: /etc/kubernetes/pki/etcd
              name: etcd-certs
          hostNetwork: true
          priority: 2000001000
          priorityClassName: system-node-critical
          securityContext:
            seccompProfile:
              type: RuntimeDefault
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
      /etc/systemd/system/kubelet.service.d/20-etcd-service-manager.conf: |
        [Service]
        ExecStart=
        ExecStart=/usr/bin/kubelet --address=127.0.0.1 --pod-manifest-path=/etc/kubernetes/manifests --cgroup-driver=systemd
        Restart=always
      /etc/kubernetes/kubelet.conf: null
      /etc/kubernetes/pki/ca.crt: null
      /var/lib/kubelet/config.yaml: null
      /var/lib/kubelet/kubeadm-flags.env: null
      /var/lib/kubelet/pki/kubelet-client-current.pem: null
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
        KUBELET_KUBEADM_ARGS="--pod-infra-container-image=registry.k8s.io/pause:3.10.1"
