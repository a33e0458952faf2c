---
expected:
  about: CRI-O 1.35 still accepts insecure_registries, but it has no effect any more. Pulls from that registry then
    fail.
  options:
  - -e
  - lockstep_target_runtime_version=1.35.0
  verdict:
  - ready
  - blocked
  findings:
  - severity:
    - warning
    - blocker
    hosts:
    - worker-1
    file: /etc/crio/crio.conf.d/30-registry.conf
    line: 2
  may:
  - runtime-unsupported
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
      /etc/crio/crio.conf.d/20-pause.conf: |
        [crio.image]
        pause_image = "registry.k8s.io/pause:3.10"
      /etc/crio/crio.conf.d/30-registry.conf: |
        [crio.image]
        insecure_registries = ["images.example.com:5000"]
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
