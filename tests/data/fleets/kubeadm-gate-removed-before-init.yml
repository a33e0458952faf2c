---
expected:
  about: One of kubeadm's own gates, which it dropped in 1.33. `init` refuses the file; an upgrade would not mind
    it.
  verdict: blocked
  findings:
  - severity: blocker
    hosts:
    - cp-1
    mentions:
    - EtcdLearnerMode
    file: kubeadm.yaml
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
      /etc/hostname: "cp-1\n"
      /etc/kubernetes/kubeadm.yaml: |
        apiVersion: kubeadm.k8s.io/v1beta4
        kind: ClusterConfiguration
        kubernetesVersion: v1.34.3
        featureGates:
          EtcdLearnerMode: true
