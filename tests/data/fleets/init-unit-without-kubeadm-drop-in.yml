---
expected:
  about: The kubelet's unit lacks kubeadm's drop-in, so kubeadm-flags.env is never read, and the kubelet looks for
    the default runtime in place of CRI-O.
  verdict: blocked
  findings:
  - severity: blocker
    hosts:
    - cp-1
    mentions:
    - kubelet.service
  playbooks: false
inventory:
  inventory.yml: |
    all:
      vars:
        ansible_connection: local
        lockstep_root: '{{ inventory_dir }}/nodes/{{ inventory_hostname }}'
        lockstep_target_version: 1.28.1
      hosts:
        cp-1:
          lockstep_versions: {kubelet: 1.28.1, kubeadm: 1.28.1, cri-o: 1.28.0}
          lockstep_role: control_plane
nodes:
  cp-1:
    base: null
    files:
      /etc/crio/crio.conf.d/20-pause.conf: |
        [crio.image]
        pause_image = "registry.k8s.io/pause:3.9"
      /etc/default/kubelet: "KUBELET_EXTRA_ARGS=\n"
      /etc/hostname: "cp-1\n"
      /etc/os-release: |
        ID=ubuntu
        ID_LIKE=debian
      /usr/lib/systemd/system/crio.service: |
        [Unit]
        Description=CRI-O

        [Service]
        ExecStart=/usr/bin/crio
        Restart=always

        [Install]
        WantedBy=multi-user.target
      /usr/lib/systemd/system/kubelet.service: |
        [Unit]
        Description=kubelet

        [Service]
        ExecStart=/usr/bin/kubelet
        Restart=always

        [Install]
        WantedBy=multi-user.target
