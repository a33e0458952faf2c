---
expected:
  about: kubeadm 1.25 reaches the runtime through crictl; crictl 1.26 needs CRI v1, which containerd 1.5 lacks.
  verdict: blocked
  findings:
  - severity: blocker
    hosts:
    - cp-1
    mentions:
    - crictl
  may:
  - runtime-unsupported
  playbooks: false
inventory:
  inventory.yml: |
    all:
      vars:
        ansible_connection: local
        lockstep_root: '{{ inventory_dir }}/nodes/{{ inventory_hostname }}'
        lockstep_target_version: 1.25.0
        lockstep_kubeadm_config: /etc/kubernetes/init.yaml
      hosts:
        cp-1:
          lockstep_versions:
            kubelet: 1.25.0
            kubeadm: 1.25.0
            containerd: 1.5.9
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
        : "  sandbox_image = \"registry.k8s.io/pause:3.8\"\n"
      /etc/hostname: "cp-1\n"
      /etc/kubernetes/init.yaml: |
        apiVersion: kubeadm.k8s.io/v1beta3
        kind: ClusterConfiguration
        kubernetesVersion: v1.25.0
      /usr/bin/crictl: |
        #!/bin/sh
        echo "crictl version v1.26.0"
