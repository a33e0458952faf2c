---
expected:
  about: Three gates that 1.37 no longer has.
  verdict: blocked
  findings:
  - check: feature-gate-removed
    severity: blocker
    hosts:
    - worker-1
    mentions:
    - PodLifecycleSleepAction
    file: /etc/default/kubelet
  - check: feature-gate-removed
    severity: blocker
    hosts:
    - cp-1
    mentions:
    - StructuredAuthenticationConfiguration
    file: kube-apiserver.yaml
  - check: feature-gate-removed
    severity: blocker
    hosts:
    - cp-1
    mentions:
    - SchedulerQueueingHints
    file: kube-scheduler.yaml
  playbooks: false
inventory:
  inventory.yml: |
    all:
      vars: {ansible_connection: local, lockstep_root: '{{ inventory_dir }}/nodes/{{ inventory_hostname }}', lockstep_target_version: 1.37.0}
      hosts:
        cp-1:
          lockstep_versions: {kubelet: 1.36.3, kubeadm: 1.36.3, containerd: 2.1.4}
        worker-1:
          lockstep_versions: {kubelet: 1.36.3, kubeadm: 1.36.3, containerd: 2.1.4}
nodes:
  cp-1:
    base: control_plane
    files:
      /etc/containerd/config.toml:
        ? "  sandbox_image = \"registry.k8s.io/pause:3.10.1\"  # keep in step with kubeadm\n"
        : "  sandbox_image = \"registry.k8s.io/pause:3.10.2\"  # keep in step with kubeadm\n"
      /etc/kubernetes/manifests/etcd.yaml:
        ? |2
              - --experimental-initial-corrupt-check=true
              - --experimental-watch-progress-notify-interval=5s
        : "    - --feature-gates=InitialCorruptCheck=true\n"
        ? "    image: registry.k8s.io/etcd:3.5.21-0\n"
        : |2
              - --watch-progress-notify-interval=5s
              image: registry.k8s.io/etcd:3.6.8-0
      /etc/kubernetes/manifests/kube-apiserver.yaml:
        ? "    image: registry.k8s.io/kube-apiserver:v1.33.4\n"
        : |2
              - --feature-gates=StructuredAuthenticationConfiguration=true
              image: registry.k8s.io/kube-apiserver:v1.36.3
      /etc/kubernetes/manifests/kube-controller-manager.yaml:
        ? "    image: registry.k8s.io/kube-controller-manager:v1.33.4\n"
        : "    image: registry.k8s.io/kube-controller-manager:v1.36.3\n"
      /etc/kubernetes/manifests/kube-scheduler.yaml:
        ? "    image: registry.k8s.io/kube-scheduler:v1.33.4\n"
        : |2
              - --feature-gates=SchedulerQueueingHints=true
              image: registry.k8s.io/kube-scheduler:v1.36.3
      /var/lib/kubelet/config.yaml:
        ? "containerRuntimeEndpoint: \"\"\n"
        : "containerRuntimeEndpoint: unix:///run/containerd/containerd.sock\n"
      /var/lib/kubelet/instance-config.yaml: "containerRuntimeEndpoint: \"unix:///run/containerd/containerd.sock\"\
        \n"
      /var/lib/kubelet/kubeadm-flags.env: "KUBELET_KUBEADM_ARGS=\"\"\n"
  worker-1:
    base: worker
    files:
      /etc/containerd/config.toml:
        ? "  sandbox_image = \"registry.k8s.io/pause:3.10.1\"  # keep in step with kubeadm\n"
        : "  sandbox_image = \"registry.k8s.io/pause:3.10.2\"  # keep in step with kubeadm\n"
      /etc/default/kubelet: "KUBELET_EXTRA_ARGS=--feature-gates=PodLifecycleSleepAction=true\n"
      /var/lib/kubelet/config.yaml:
        ? "containerRuntimeEndpoint: \"\"\n"
        : "containerRuntimeEndpoint: unix:///run/containerd/containerd.sock\n"
      /var/lib/kubelet/instance-config.yaml: "containerRuntimeEndpoint: \"unix:///run/containerd/containerd.sock\"\
        \n"
      /var/lib/kubelet/kubeadm-flags.env: "KUBELET_KUBEADM_ARGS=\"\"\n"
