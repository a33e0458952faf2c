---
expected:
  about: etcd-1 is a standalone etcd member, and its group is a child of `masters`. Its drop-in is what runs etcd.
  verdict: ready
  findings: []
  nodes:
    etcd-1:
      role: etcd
  untouched:
  - nodes/etcd-1/etc/systemd/system/kubelet.service.d/20-etcd-service-manager.conf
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
      children:
        etcd: {hosts: {etcd-1: }}
        masters: {hosts: {cp-1: }, children: {etcd: }}
nodes:
  bastion:
    base: null
    files:
      /etc/hostname: |
        bastion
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
      /etc/kubernetes/manifests/etcd.yaml: null
      /etc/kubernetes/manifests/kube-apiserver.yaml:
        ? |2
            creationTimestamp: null
        : ''
        ? |2
              image: registry.k8s.io/kube-apiserver:v1.33.4
        : |2
              image: registry.k8s.io/kube-apiserver:v1.34.3
        ? |2
                failureThreshold: 8
                httpGet:
                  host: 192.0.2.10
                  path: /livez
                  port: 6443
        : |2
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
        ? |2
                  path: /readyz
                  port: 6443
        : |2
                  path: /readyz
                  port: probe-port
        ? |2
                failureThreshold: 24
                httpGet:
                  host: 192.0.2.10
                  path: /livez
                  port: 6443
        : |2
                failureThreshold: 24
                httpGet:
                  host: 192.0.2.10
                  path: /livez
                  port: probe-port
      /etc/kubernetes/manifests/kube-controller-manager.yaml:
        ? |2
            creationTimestamp: null
        : ''
        ? |2
              image: registry.k8s.io/kube-controller-manager:v1.33.4
        : |2
              image: registry.k8s.io/kube-controller-manager:v1.34.3
        ? |2
                failureThreshold: 8
                httpGet:
                  host: 127.0.0.1
                  path: /healthz
                  port: 10257
        : |2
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
        ? |2
                failureThreshold: 24
                httpGet:
                  host: 127.0.0.1
                  path: /healthz
                  port: 10257
        : |2
                failureThreshold: 24
                httpGet:
                  host: 127.0.0.1
                  path: /healthz
                  port: probe-port
      /etc/kubernetes/manifests/kube-scheduler.yaml:
        ? |2
            creationTimestamp: null
        : ''
        ? |2
              image: registry.k8s.io/kube-scheduler:v1.33.4
        : |2
              image: registry.k8s.io/kube-scheduler:v1.34.3
        ? |2
                failureThreshold: 8
                httpGet:
                  host: 127.0.0.1
                  path: /livez
                  port: 10259
        : |2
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
        ? |2
                  path: /readyz
                  port: 10259
        : |2
                  path: /readyz
                  port: probe-port
        ? |2
                failureThreshold: 24
                httpGet:
                  host: 127.0.0.1
                  path: /livez
                  port: 10259
        : |2
                failureThreshold: 24
                httpGet:
                  host: 127.0.0.1
                  path: /livez
                  port: probe-port
      /var/lib/kubelet/config.yaml:
        ? |
          containerRuntimeEndpoint: ""
        : |
          containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
      /var/lib/kubelet/instance-config.yaml: |
        containerRuntimeEndpoint: "unix:///run/containerd/containerd.sock"
      /var/lib/kubelet/kubeadm-flags.env: |
        KUBELET_KUBEADM_ARGS="--pod-infra-container-image=registry.k8s.io/pause:3.10.1"
  etcd-1:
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
      /etc/hostname: |
        etcd-1
      /etc/kubernetes/kubelet.conf: null
      /etc/kubernetes/manifests/etcd.yaml:
        ? |2
            creationTimestamp: null
        : ''
        ? |2
              - --experimental-initial-corrupt-check=true
              - --experimental-watch-progress-notify-interval=5s
        : |2
              - --feature-gates=InitialCorruptCheck=true
        ? |2
              - --initial-cluster=cp-1=https://192.0.2.10:2380
        : |2
              - --initial-cluster=etcd-1=https://192.0.2.10:2380
        ? |2
              - --name=cp-1
        : |2
              - --name=etcd-1
        ? |2
              image: registry.k8s.io/etcd:3.5.21-0
        : |2
              - --watch-progress-notify-interval=5s
              image: registry.k8s.io/etcd:3.6.5-0
        ? |2
                  path: /livez
                  port: 2381
        : |2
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
        ? |2
                failureThreshold: 3
                httpGet:
                  host: 127.0.0.1
                  path: /readyz
                  port: 2381
        : |2
                failureThreshold: 3
                httpGet:
                  host: 127.0.0.1
                  path: /readyz
                  port: probe-port
        ? |2
                failureThreshold: 24
                httpGet:
                  host: 127.0.0.1
                  path: /readyz
                  port: 2381
        : |2
                failureThreshold: 24
                httpGet:
                  host: 127.0.0.1
                  path: /readyz
                  port: probe-port
      /etc/kubernetes/manifests/kube-apiserver.yaml: null
      /etc/kubernetes/manifests/kube-controller-manager.yaml: null
      /etc/kubernetes/manifests/kube-scheduler.yaml: null
      /etc/kubernetes/pki/apiserver.crt: null
      /etc/kubernetes/pki/ca.crt: null
      /etc/systemd/system/kubelet.service.d/20-etcd-service-manager.conf: |
        [Service]
        ExecStart=
        ExecStart=/usr/bin/kubelet --address=127.0.0.1 --pod-manifest-path=/etc/kubernetes/manifests --cgroup-driver=systemd
        Restart=always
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
        ? |
          containerRuntimeEndpoint: ""
        : |
          containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
      /var/lib/kubelet/instance-config.yaml: |
        containerRuntimeEndpoint: "unix:///run/containerd/containerd.sock"
      /var/lib/kubelet/kubeadm-flags.env: |
        KUBELET_KUBEADM_ARGS="--pod-infra-container-image=registry.k8s.io/pause:3.10.1"
