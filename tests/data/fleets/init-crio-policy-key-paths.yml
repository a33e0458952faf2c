---
expected:
  about: A newer containers-common put keyPaths into policy.json. CRI-O 1.24 does not know the key, and refuses
    every pull.
  verdict: blocked
  findings:
  - severity: blocker
    hosts:
    - cp-1
    mentions:
    - policy.json
  playbooks: false
inventory:
  inventory.yml: |
    all:
      vars:
        ansible_connection: local
        lockstep_root: '{{ inventory_dir }}/nodes/{{ inventory_hostname }}'
        lockstep_target_version: 1.24.4
      hosts:
        cp-1:
          lockstep_versions: {kubelet: 1.24.4, kubeadm: 1.24.4, cri-o: 1.24.2}
          lockstep_role: control_plane
nodes:
  cp-1:
    base: worker
    files:
      /etc/containerd/config.toml: null
      /etc/kubernetes/kubelet.conf: null
      /etc/kubernetes/pki/ca.crt: null
      /usr/lib/systemd/system/containerd.service: null
      /var/lib/kubelet/config.yaml: null
      /var/lib/kubelet/kubeadm-flags.env: null
      /var/lib/kubelet/pki/kubelet-client-current.pem: null
      /etc/containers/policy.json: |
        {
          "default": [{"type": "insecureAcceptAnything"}],
          "transports": {
            "docker": {
              "vendor.example.com": [
                {"type": "signedBy", "keyType": "GPGKeys", "keyPaths": ["/etc/pki/rpm-gpg/vendor-a", "/etc/pki/rpm-gpg/vendor-b"]}
              ]
            }
          }
        }
      /etc/crio/crio.conf.d/20-pause.conf: |
        [crio.image]
        pause_image = "k8s.gcr.io/pause:3.7"
      /etc/hostname: "cp-1\n"
      /etc/os-release: |
        ID="centos"
        ID_LIKE="rhel fedora"
        VERSION_ID="8"
      /etc/pki/rpm-gpg/vendor-a: "placeholder\n"
      /etc/pki/rpm-gpg/vendor-b: "placeholder\n"
      /usr/lib/systemd/system/crio.service: |
        [Unit]
        Description=CRI-O

        [Service]
        ExecStart=/usr/bin/crio
        Restart=always

        [Install]
        WantedBy=multi-user.target
