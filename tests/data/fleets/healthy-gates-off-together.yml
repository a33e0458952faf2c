---
expected:
  about: A gate is off together with all that depend on it, another is off that none depends on, and etcd's own
    gate is none of Kubernetes'.
  verdict: ready
  findings: []
  playbooks: false
inventory:
  inventory.yml: |
    all:
      vars: {ansible_connection: local, lockstep_root: '{{ inventory_dir }}/nodes/{{ inventory_hostname }}', lockstep_target_version: 1.35.4}
      hosts:
        cp-1:
          lockstep_versions: {kubelet: 1.34.3, kubeadm: 1.34.3, containerd: 2.1.4}
        worker-1:
          lockstep_versions: {kubelet: 1.34.3, kubeadm: 1.34.3, containerd: 2.1.4}
nodes:
  cp-1:
    base: control_plane
    files:
      /etc/kubernetes/manifests/etcd.yaml:
        ? |2
              - --experimental-initial-corrupt-check=true
              - --experimental-watch-progress-notify-interval=5s
        : "    - --feature-gates=InitialCorruptCheck=true\n"
        ? "    image: registry.k8s.io/etcd:3.5.21-0\n"
        : |2
              - --watch-progress-notify-interval=5s
              image: registry.k8s.io/etcd:3.6.5-0
      /etc/kubernetes/manifests/kube-apiserver.yaml:
        ? "    image: registry.k8s.io/kube-apiserver:v1.33.4\n"
        : |2
              - --feature-gates=AllAlpha=false,MatchLabelKeysInPodTopologySpreadSelectorMerge=false
              image: registry.k8s.io/kube-apiserver:v1.34.3
      /etc/kubernetes/manifests/kube-controller-manager.yaml:
        ? "    image: registry.k8s.io/kube-controller-manager:v1.33.4\n"
        : "    image: registry.k8s.io/kube-controller-manager:v1.34.3\n"
      /etc/kubernetes/manifests/kube-scheduler.yaml:
        ? "    image: registry.k8s.io/kube-scheduler:v1.33.4\n"
        : "    image: registry.k8s.io/kube-scheduler:v1.34.3\n"
      /var/lib/kubelet/config.yaml:
        ? "containerRuntimeEndpoint: \"\"\n"
        : "containerRuntimeEndpoint: unix:///run/containerd/containerd.sock\n"
      /var/lib/kubelet/instance-config.yaml: "containerRuntimeEndpoint: \"unix:///run/containerd/containerd.sock\"\
        \n"
      /var/lib/kubelet/kubeadm-flags.env: "KUBELET_KUBEADM_ARGS=\"--pod-infra-container-image=registry.k8s.io/pause:3.10.1\"\
        \n"
  worker-1:
    base: worker
    files:
      /var/lib/kubelet/config.yaml:
        ? "containerRuntimeEndpoint: \"\"\n"
        : "containerRuntimeEndpoint: unix:///run/containerd/containerd.sock\n"
        ? "volumeStatsAggPeriod: 0s\n"
        : |
          volumeStatsAggPeriod: 0s
          featureGates:
            GracefulNodeShutdown: false
            GracefulNodeShutdownBasedOnPodPriority: false
            WindowsGracefulNodeShutdown: false
      /var/lib/kubelet/instance-config.yaml: "containerRuntimeEndpoint: \"unix:///run/containerd/containerd.sock\"\
        \n"
      /var/lib/kubelet/kubeadm-flags.env: "KUBELET_KUBEADM_ARGS=\"--pod-infra-container-image=registry.k8s.io/pause:3.10.1\"\
        \n"
