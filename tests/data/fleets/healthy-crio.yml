---
expected:
  about: CRI-O with its pause image in a drop-in.
  verdict: ready
  findings: []
inventory:
  inventory.yml: |
    all:
      vars: {ansible_connection: local, lockstep_root: '{{ inventory_dir }}/nodes/{{ inventory_hostname }}'}
      hosts:
        cp-1:
          lockstep_versions: {kubelet: 1.33.4, kubeadm: 1.33.4, cri-o: 1.33.4}
        worker-1:
          lockstep_versions: {kubelet: 1.33.4, kubeadm: 1.33.4, cri-o: 1.33.4}
nodes:
  cp-1:
    base: control_plane
    files:
      /etc/crio/crio.conf.d/20-pause.conf: |
        [crio.image]
        pause_image = "registry.k8s.io/pause:3.10"
      /etc/os-release: |
        ID="centos"
        ID_LIKE="rhel fedora"
      /etc/sysconfig/kubelet: |
        KUBELET_EXTRA_ARGS=
      /usr/lib/systemd/system/crio.service: |
        [Unit]
        Description=CRI-O

        [Service]
        ExecStart=/usr/bin/crio
        Restart=always

        [Install]
        WantedBy=multi-user.target
      /usr/lib/systemd/system/kubelet.service.d/10-kubeadm.conf:
        EnvironmentFile=-/etc/default/kubelet: EnvironmentFile=-/etc/sysconfig/kubelet
      /var/lib/kubelet/kubeadm-flags.env: |
        KUBELET_KUBEADM_ARGS="--container-runtime-endpoint=unix:///var/run/crio/crio.sock --pod-infra-container-image=registry.k8s.io/pause:3.10"
      /etc/containerd/config.toml: null
      /etc/default/kubelet: null
      /usr/lib/systemd/system/containerd.service: null
  worker-1:
    base: worker
    files:
      /etc/crio/crio.conf.d/20-pause.conf: |
        [crio.image]
        pause_image = "registry.k8s.io/pause:3.10"
      /etc/os-release: |
        ID="centos"
        ID_LIKE="rhel fedora"
      /etc/sysconfig/kubelet: |
        KUBELET_EXTRA_ARGS=
      /usr/lib/systemd/system/crio.service: |
        [Unit]
        Description=CRI-O

        [Service]
        ExecStart=/usr/bin/crio
        Restart=always

        [Install]
        WantedBy=multi-user.target
      /usr/lib/systemd/system/kubelet.service.d/10-kubeadm.conf:
        EnvironmentFile=-/etc/default/kubelet: EnvironmentFile=-/etc/sysconfig/kubelet
      /var/lib/kubelet/kubeadm-flags.env: |
        KUBELET_KUBEADM_ARGS="--container-runtime-endpoint=unix:///var/run/crio/crio.sock --pod-infra-container-image=registry.k8s.io/pause:3.10"
      /etc/containerd/config.toml: null
      /etc/default/kubelet: null
      /usr/lib/systemd/system/containerd.service: null
