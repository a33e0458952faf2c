---
expected:
  about: CRI-O 1.30 writes OCI spec 1.2, which crun before 1.14.3 refuses.
  verdict: blocked
  findings:
  - severity: blocker
    hosts:
    - cp-1
    - worker-1
    mentions:
    - crun
  playbooks: false
inventory:
  inventory.yml: |
    all:
      vars:
        ansible_connection: local
        lockstep_root: '{{ inventory_dir }}/nodes/{{ inventory_hostname }}'
        lockstep_target_version: 1.30.7
      hosts:
        cp-1:
          lockstep_versions:
            kubelet: 1.29.10
            kubeadm: 1.29.10
            cri-o: 1.30.7
        worker-1:
          lockstep_versions:
            kubelet: 1.29.10
            kubeadm: 1.29.10
            cri-o: 1.30.7
nodes:
  cp-1:
    base: control_plane
    files:
      /etc/containerd/config.toml: null
      /etc/default/kubelet: null
      /usr/lib/systemd/system/containerd.service: null
      /etc/crio/crio.conf.d/10-crun.conf: |
        [crio.runtime]
        default_runtime = "crun"

        [crio.runtime.runtimes.crun]
        runtime_path = "/usr/bin/crun"
      /etc/crio/crio.conf.d/20-pause.conf: |
        [crio.image]
        pause_image = "registry.k8s.io/pause:3.9"
      /etc/kubernetes/manifests/etcd.yaml:
        ? "    image: registry.k8s.io/etcd:3.5.21-0\n"
        : "    image: registry.k8s.io/etcd:3.5.12-0\n"
      /etc/kubernetes/manifests/kube-apiserver.yaml:
        ? "    image: registry.k8s.io/kube-apiserver:v1.33.4\n"
        : "    image: registry.k8s.io/kube-apiserver:v1.29.10\n"
      /etc/kubernetes/manifests/kube-controller-manager.yaml:
        ? "    image: registry.k8s.io/kube-controller-manager:v1.33.4\n"
        : "    image: registry.k8s.io/kube-controller-manager:v1.29.10\n"
      /etc/kubernetes/manifests/kube-scheduler.yaml:
        ? "    image: registry.k8s.io/kube-scheduler:v1.33.4\n"
        : "    image: registry.k8s.io/kube-scheduler:v1.29.10\n"
      /etc/os-release: |
        ID="centos"
        ID_LIKE="rhel fedora"
      /etc/sysconfig/kubelet: "KUBELET_EXTRA_ARGS=\n"
      /usr/bin/crun: |
        #!/bin/sh
        echo "crun version 1.8.1"
      /usr/lib/systemd/system/crio.service: |
        [Unit]
        Description=CRI-O

        [Service]
        ExecStart=/usr/bin/crio
        Restart=always

        [Install]
        WantedBy=multi-user.target
      /usr/lib/systemd/system/kubelet.service.d/10-kubeadm.conf:
        ? "EnvironmentFile=-/etc/default/kubelet\n"
        : "EnvironmentFile=-/etc/sysconfig/kubelet\n"
      /var/lib/kubelet/kubeadm-flags.env: "KUBELET_KUBEADM_ARGS=\"--container-runtime-endpoint=unix:///var/run/crio/crio.sock\
        \ --pod-infra-container-image=registry.k8s.io/pause:3.9\"\n"
  worker-1:
    base: worker
    files:
      /etc/containerd/config.toml: null
      /etc/default/kubelet: null
      /usr/lib/systemd/system/containerd.service: null
      /etc/crio/crio.conf.d/10-crun.conf: |
        [crio.runtime]
        default_runtime = "crun"

        [crio.runtime.runtimes.crun]
        runtime_path = "/usr/bin/crun"
      /etc/crio/crio.conf.d/20-pause.conf: |
        [crio.image]
        pause_image = "registry.k8s.io/pause:3.9"
      /etc/os-release: |
        ID="centos"
        ID_LIKE="rhel fedora"
      /etc/sysconfig/kubelet: "KUBELET_EXTRA_ARGS=\n"
      /usr/bin/crun: |
        #!/bin/sh
        echo "crun version 1.8.1"
      /usr/lib/systemd/system/crio.service: |
        [Unit]
        Description=CRI-O

        [Service]
        ExecStart=/usr/bin/crio
        Restart=always

        [Install]
        WantedBy=multi-user.target
      /usr/lib/systemd/system/kubelet.service.d/10-kubeadm.conf:
        ? "EnvironmentFile=-/etc/default/kubelet\n"
        : "EnvironmentFile=-/etc/sysconfig/kubelet\n"
      /var/lib/kubelet/kubeadm-flags.env: "KUBELET_KUBEADM_ARGS=\"--container-runtime-endpoint=unix:///var/run/crio/crio.sock\
        \ --pod-infra-container-image=registry.k8s.io/pause:3.9\"\n"
