---
expected:
  about: kube_feature_gates holds a gate that 1.33 lacks, and an earlier run has put it on the nodes.
  verdict: blocked
  findings:
  - check: feature-gate-removed
    severity: blocker
    hosts:
    - cp-1
    - worker-1
    found: AppArmor
    file: group_vars/k8s_cluster/k8s-cluster.yml
  playbooks: false
inventory:
  group_vars/all/trees.yml: |
    ansible_connection: local
    lockstep_root: '{{ inventory_dir }}/nodes/{{ inventory_hostname }}'
  group_vars/k8s_cluster/k8s-cluster.yml: |
    kube_version: 1.33.4
    kube_feature_gates:
      - AppArmor=true
  host_vars/cp-1.yml: |
    lockstep_versions:
      containerd: 2.0.5
      kubeadm: 1.32.3
      kubelet: 1.32.3
  host_vars/worker-1.yml: |
    lockstep_versions:
      containerd: 2.0.5
      kubeadm: 1.32.3
      kubelet: 1.32.3
  inventory.ini: |
    [kube_control_plane]
    cp-1

    [etcd]
    cp-1

    [kube_node]
    worker-1
nodes:
  cp-1:
    base: control_plane
    files:
      /etc/default/kubelet: null
      /usr/lib/systemd/system/kubelet.service: null
      /usr/lib/systemd/system/kubelet.service.d/10-kubeadm.conf: null
      /etc/containerd/config.toml: |
        version = 3

        [plugins.'io.containerd.cri.v1.images'.pinned_images]
          sandbox = 'registry.k8s.io/pause:3.10'

        [plugins.'io.containerd.cri.v1.runtime'.containerd.runtimes.runc]
          runtime_type = 'io.containerd.runc.v2'
        [plugins.'io.containerd.cri.v1.runtime'.containerd.runtimes.runc.options]
          SystemdCgroup = true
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
        cgroupDriver: systemd
        clusterDNS:
        - 10.96.0.10
        clusterDomain: cluster.local
        containerRuntimeEndpoint: ""
        cpuManagerReconcilePeriod: 0s
        crashLoopBackOff: {}
        evictionPressureTransitionPeriod: 0s
        fileCheckFrequency: 0s
        healthzBindAddress: 127.0.0.1
        healthzPort: 10248
        httpCheckFrequency: 0s
        imageMaximumGCAge: 0s
        imageMinimumGCAge: 0s
        kind: KubeletConfiguration
        logging:
          flushFrequency: 0
          options:
            json:
              infoBufferSize: "0"
            text:
              infoBufferSize: "0"
          verbosity: 0
        memorySwap: {}
        nodeStatusReportFrequency: 0s
        nodeStatusUpdateFrequency: 0s
        rotateCertificates: true
        runtimeRequestTimeout: 0s
        shutdownGracePeriod: 0s
        shutdownGracePeriodCriticalPods: 0s
        staticPodPath: /etc/kubernetes/manifests
        streamingConnectionIdleTimeout: 0s
        syncFrequency: 0s
        volumeStatsAggPeriod: 0s
        featureGates:
          AppArmor: true
      /etc/kubernetes/kubelet.env: |
        KUBE_LOG_LEVEL="--v=2"
        KUBELET_HOSTNAME="--hostname-override=cp-1"

        KUBELET_ARGS="--config=/etc/kubernetes/kubelet-config.yaml \
        --kubeconfig=/etc/kubernetes/kubelet.conf \
        --container-runtime-endpoint=unix:///var/run/containerd/containerd.sock \
         "
      /etc/kubernetes/manifests/etcd.yaml:
        ? "    image: registry.k8s.io/etcd:3.5.21-0\n"
        : "    image: registry.k8s.io/etcd:3.5.16-0\n"
      /etc/kubernetes/manifests/kube-apiserver.yaml:
        ? "    image: registry.k8s.io/kube-apiserver:v1.33.4\n"
        : "    image: registry.k8s.io/kube-apiserver:v1.32.3\n"
      /etc/kubernetes/manifests/kube-controller-manager.yaml:
        ? "    image: registry.k8s.io/kube-controller-manager:v1.33.4\n"
        : "    image: registry.k8s.io/kube-controller-manager:v1.32.3\n"
      /etc/kubernetes/manifests/kube-scheduler.yaml:
        ? "    image: registry.k8s.io/kube-scheduler:v1.33.4\n"
        : "    image: registry.k8s.io/kube-scheduler:v1.32.3\n"
      /etc/systemd/system/kubelet.service: "[Unit]\nDescription=kubelet\n\n[Service]\nEnvironmentFile=-/etc/kubernetes/kubelet.env\n\
        ExecStart=/usr/local/bin/kubelet \\\n\t\t$KUBE_LOG_LEVEL \\\n\t\t$KUBELET_HOSTNAME \\\n\t\t$KUBELET_ARGS\n\
        Restart=always\n\n[Install]\nWantedBy=multi-user.target\n"
      /var/lib/kubelet/kubeadm-flags.env: "KUBELET_KUBEADM_ARGS=\"--container-runtime=remote --pod-infra-container-image=k8s.gcr.io/pause:3.3\"\
        \n"
  worker-1:
    base: worker
    files:
      /etc/default/kubelet: null
      /usr/lib/systemd/system/kubelet.service: null
      /usr/lib/systemd/system/kubelet.service.d/10-kubeadm.conf: null
      /etc/containerd/config.toml: |
        version = 3

        [plugins.'io.containerd.cri.v1.images'.pinned_images]
          sandbox = 'registry.k8s.io/pause:3.10'

        [plugins.'io.containerd.cri.v1.runtime'.containerd.runtimes.runc]
          runtime_type = 'io.containerd.runc.v2'
        [plugins.'io.containerd.cri.v1.runtime'.containerd.runtimes.runc.options]
          SystemdCgroup = true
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
        cgroupDriver: systemd
        clusterDNS:
        - 10.96.0.10
        clusterDomain: cluster.local
        containerRuntimeEndpoint: ""
        cpuManagerReconcilePeriod: 0s
        crashLoopBackOff: {}
        evictionPressureTransitionPeriod: 0s
        fileCheckFrequency: 0s
        healthzBindAddress: 127.0.0.1
        healthzPort: 10248
        httpCheckFrequency: 0s
        imageMaximumGCAge: 0s
        imageMinimumGCAge: 0s
        kind: KubeletConfiguration
        logging:
          flushFrequency: 0
          options:
            json:
              infoBufferSize: "0"
            text:
              infoBufferSize: "0"
          verbosity: 0
        memorySwap: {}
        nodeStatusReportFrequency: 0s
        nodeStatusUpdateFrequency: 0s
        rotateCertificates: true
        runtimeRequestTimeout: 0s
        shutdownGracePeriod: 0s
        shutdownGracePeriodCriticalPods: 0s
        staticPodPath: /etc/kubernetes/manifests
        streamingConnectionIdleTimeout: 0s
        syncFrequency: 0s
        volumeStatsAggPeriod: 0s
        featureGates:
          AppArmor: true
      /etc/kubernetes/kubelet.env: |
        KUBE_LOG_LEVEL="--v=2"
        KUBELET_HOSTNAME="--hostname-override=worker-1"

        KUBELET_ARGS="--config=/etc/kubernetes/kubelet-config.yaml \
        --kubeconfig=/etc/kubernetes/kubelet.conf \
        --container-runtime-endpoint=unix:///var/run/containerd/containerd.sock \
         "
      /etc/systemd/system/kubelet.service: "[Unit]\nDescription=kubelet\n\n[Service]\nEnvironmentFile=-/etc/kubernetes/kubelet.env\n\
        ExecStart=/usr/local/bin/kubelet \\\n\t\t$KUBE_LOG_LEVEL \\\n\t\t$KUBELET_HOSTNAME \\\n\t\t$KUBELET_ARGS\n\
        Restart=always\n\n[Install]\nWantedBy=multi-user.target\n"
      /var/lib/kubelet/kubeadm-flags.env: "KUBELET_KUBEADM_ARGS=\"--container-runtime=remote --pod-infra-container-image=k8s.gcr.io/pause:3.3\"\
        \n"
