---
expected:
  about: The newest packages are installed on a host that is about to run `kubeadm init` for an older version.
  verdict: blocked
  findings:
  - check: kubelet-too-new
    severity: blocker
    hosts:
    - cp-1
    found: 1.34.3
  may:
  - kubeadm-version
inventory:
  inventory.yml: |
    all:
      vars: {ansible_connection: local, lockstep_root: '{{ inventory_dir }}/nodes/{{ inventory_hostname }}', lockstep_target_version: 1.33.4}
      hosts:
        cp-1:
          lockstep_versions: {kubelet: 1.34.3, kubeadm: 1.34.3, containerd: 1.7.24}
nodes:
  cp-1:
    base: worker
    files:
      /etc/containerd/config.toml:
        'sandbox_image = "registry.k8s.io/pause:3.10.1"  # keep in step with kubeadm': 'sandbox_image = "registry.k8s.io/pause:3.10"  # keep in step with kubeadm'
      /etc/hostname: 'cp-1

        '
      /etc/kubernetes/kubelet.conf: null
      /etc/kubernetes/pki/ca.crt: null
      /var/lib/kubelet/config.yaml: null
      /var/lib/kubelet/kubeadm-flags.env: null
      /var/lib/kubelet/pki/kubelet-client-current.pem: null
