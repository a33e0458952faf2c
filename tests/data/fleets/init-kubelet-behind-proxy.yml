---
expected:
  about: systemd gives the kubelet a proxy, and NO_PROXY lacks the API server's address.
  verdict:
  - ready
  - blocked
  findings:
  - severity:
    - blocker
    - warning
    hosts:
    - cp-1
    mentions:
    - NO_PROXY
  playbooks: false
inventory:
  inventory.yml: |
    all:
      vars:
        ansible_connection: local
        lockstep_root: '{{ inventory_dir }}/nodes/{{ inventory_hostname }}'
        lockstep_target_version: 1.33.4
        lockstep_kubeadm_config: /etc/kubernetes/init.yaml
      hosts:
        cp-1:
          lockstep_versions:
            kubelet: 1.33.4
            kubeadm: 1.33.4
            containerd: 1.7.24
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
        : "  sandbox_image = \"registry.k8s.io/pause:3.10\"\n"
      /etc/hostname: "cp-1\n"
      /etc/kubernetes/init.yaml: |
        apiVersion: kubeadm.k8s.io/v1beta4
        kind: ClusterConfiguration
        kubernetesVersion: v1.33.4
        controlPlaneEndpoint: 192.0.2.10:6443
      /etc/systemd/system.conf.d/proxy.conf: |
        [Manager]
        DefaultEnvironment=HTTPS_PROXY=http://proxy.example.com:3128 NO_PROXY=localhost,127.0.0.1
