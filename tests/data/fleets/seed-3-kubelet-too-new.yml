---
expected:
  about: Kubelet 1.8.1 under a 1.7.8 control plane, from before kubeadm-flags.env existed.
  verdict: blocked
  findings:
  - check: kubelet-too-new
    severity: blocker
    hosts:
    - cp-1
    found: 1.8.1
  may:
  - pause-image-mismatch
  - pause-image-unpinned
  - image-repository-retired
  - kubeadm-version
  - kubelet-flag-removed
  - feature-gate-removed
inventory:
  inventory.yml: |
    all:
      vars: {ansible_connection: local, lockstep_root: '{{ inventory_dir }}/nodes/{{ inventory_hostname }}'}
      hosts:
        cp-1:
          lockstep_versions: {kubelet: 1.8.1, kubeadm: 1.8.1, docker: 17.03.2}
nodes:
  cp-1:
    base: control_plane
    files:
      /etc/kubernetes/manifests/etcd.yaml:
        ? |2
            annotations:
              kubeadm.kubernetes.io/etcd.advertise-client-urls: https://192.0.2.10:2379
        : ''
        ? |2
              - --experimental-initial-corrupt-check=true
              - --experimental-watch-progress-notify-interval=5s
        : ''
        'image: registry.k8s.io/etcd:3.5.21-0': 'image: gcr.io/google_containers/etcd:3.4.3-0'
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
        ? |2
            annotations:
              kubeadm.kubernetes.io/kube-apiserver.advertise-address.endpoint: 192.0.2.10:6443
        : ''
        '- --etcd-servers=https://127.0.0.1:2379': |-
          - --etcd-servers=https://127.0.0.1:2379
              - --insecure-port=0
        ? |2
              - --service-account-issuer=https://kubernetes.default.svc.cluster.local
        : ''
        ? |2
              - --service-account-signing-key-file=/etc/kubernetes/pki/sa.key
        : ''
        'image: registry.k8s.io/kube-apiserver:v1.33.4': 'image: gcr.io/google_containers/kube-apiserver-amd64:v1.7.8'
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
        ? |2
              - --cluster-name=kubernetes
        : ''
        'image: registry.k8s.io/kube-controller-manager:v1.33.4': 'image: gcr.io/google_containers/kube-controller-manager-amd64:v1.7.8'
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
            image: gcr.io/google_containers/kube-scheduler-amd64:v1.7.8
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
      /etc/systemd/system/kubelet.service.d/10-kubeadm.conf: |
        [Service]
        Environment="KUBELET_KUBECONFIG_ARGS=--kubeconfig=/etc/kubernetes/kubelet.conf"
        Environment="KUBELET_SYSTEM_PODS_ARGS=--pod-manifest-path=/etc/kubernetes/manifests --allow-privileged=true"
        ExecStart=
        ExecStart=/usr/bin/kubelet $KUBELET_KUBECONFIG_ARGS $KUBELET_SYSTEM_PODS_ARGS $KUBELET_EXTRA_ARGS
      /usr/lib/systemd/system/docker.service: |
        [Unit]
        Description=Docker

        [Service]
        ExecStart=/usr/bin/dockerd -H fd://
        Restart=always

        [Install]
        WantedBy=multi-user.target
      /etc/containerd/config.toml: null
      /usr/lib/systemd/system/containerd.service: null
      /usr/lib/systemd/system/kubelet.service.d/10-kubeadm.conf: null
      /var/lib/kubelet/config.yaml: null
      /var/lib/kubelet/kubeadm-flags.env: null
