---
expected:
  about: A second apt source supplied kubelet 1.29 beside kubeadm 1.28. `init` is given no version, and falls back
    to its own minor.
  reconcile: false
  verdict: blocked
  findings:
  - severity: blocker
    hosts:
    - cp-1
    mentions:
    - kubelet
    - 1.29.13
  playbooks: false
inventory:
  inventory.yml: |
    all:
      vars:
        ansible_connection: local
        lockstep_root: '{{ inventory_dir }}/nodes/{{ inventory_hostname }}'
      hosts:
        cp-1:
          lockstep_versions: {kubelet: 1.29.13, kubeadm: 1.28.15, containerd: 1.7.24}
          lockstep_role: control_plane
nodes:
  cp-1:
    base: worker
    files:
      /etc/kubernetes/kubelet.conf: null
      /etc/kubernetes/pki/ca.crt: null
      /var/lib/kubelet/config.yaml: null
      /var/lib/kubelet/kubeadm-flags.env: null
      /var/lib/kubelet/pki/kubelet-client-current.pem: null
      /etc/containerd/config.toml:
        ? "# Looked after by the platform team.\n"
        : ''
        ? "  sandbox_image = \"registry.k8s.io/pause:3.10.1\"  # keep in step with kubeadm\n"
        : "  sandbox_image = \"registry.k8s.io/pause:3.9\"\n"
      /etc/hostname: "cp-1\n"
