---
expected:
  about: kubeadm refuses an imageRepository with a scheme.
  verdict: blocked
  findings:
  - severity: blocker
    hosts:
    - cp-1
    file: /etc/kubernetes/kubeadm.yaml
    line: 4
    mentions:
    - imageRepository
  may:
  - pause-image-mismatch
  playbooks: false
inventory:
  inventory.yml: |
    all:
      vars: {ansible_connection: local, lockstep_root: '{{ inventory_dir }}/nodes/{{ inventory_hostname }}', lockstep_target_version: 1.34.3}
      hosts:
        cp-1:
          lockstep_versions: {kubelet: 1.34.3, kubeadm: 1.34.3, containerd: 1.7.24}
          lockstep_kubeadm_config: /etc/kubernetes/kubeadm.yaml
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
        ? "  sandbox_image = \"registry.k8s.io/pause:3.10.1\"  # keep in step with kubeadm\n"
        : "  sandbox_image = \"registry.k8s.io/pause:3.10\"  # keep in step with kubeadm\n"
      /etc/hostname: "cp-1\n"
      /etc/kubernetes/kubeadm.yaml: |
        apiVersion: kubeadm.k8s.io/v1beta4
        kind: ClusterConfiguration
        kubernetesVersion: v1.34.3
        imageRepository: https://mirror.example.com/k8s
        ---
        apiVersion: kubeadm.k8s.io/v1beta4
        kind: InitConfiguration
        nodeRegistration:
          criSocket: unix:///run/containerd/containerd.sock
