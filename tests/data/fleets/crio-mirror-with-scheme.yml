---
expected:
  about: A mirror's location begins with https://. The file is valid TOML, and CRI-O does not start with it.
  verdict: blocked
  findings:
  - check: runtime-config-invalid
    severity: blocker
    hosts:
    - worker-1
    file: /etc/containers/registries.conf.d/50-mirror.conf
  playbooks: false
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
      /etc/containerd/config.toml: null
      /etc/default/kubelet: null
      /usr/lib/systemd/system/containerd.service: null
      /etc/crio/crio.conf.d/20-pause.conf: |
        [crio.image]
        pause_image = "registry.k8s.io/pause:3.10"
      /etc/os-release: |
        ID="centos"
        ID_LIKE="rhel fedora"
      /etc/sysconfig/kubelet: "KUBELET_EXTRA_ARGS=\n"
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
        \ --pod-infra-container-image=registry.k8s.io/pause:3.10\"\n"
  worker-1:
    base: worker
    files:
      /etc/containerd/config.toml: null
      /etc/default/kubelet: null
      /usr/lib/systemd/system/containerd.service: null
      /etc/containers/registries.conf.d/50-mirror.conf: |
        [[registry]]
        location = "registry.k8s.io"

        [[registry.mirror]]
        location = "https://mirror.example.com"
      /etc/crio/crio.conf.d/20-pause.conf: |
        [crio.image]
        pause_image = "registry.k8s.io/pause:3.10"
      /etc/os-release: |
        ID="centos"
        ID_LIKE="rhel fedora"
      /etc/sysconfig/kubelet: "KUBELET_EXTRA_ARGS=\n"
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
        \ --pod-infra-container-image=registry.k8s.io/pause:3.10\"\n"
