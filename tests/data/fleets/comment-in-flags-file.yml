---
expected:
  about: systemd accepts the comment; kubeadm 1.34 does not.
  verdict: blocked
  findings:
  - check: kubeadm-flags-unreadable
    severity: blocker
    hosts:
    - worker-1
    file: /var/lib/kubelet/kubeadm-flags.env
  repaired:
  - kubeadm-flags-unreadable
inventory:
  inventory.yml: |
    all:
      vars: {ansible_connection: local, lockstep_root: '{{ inventory_dir }}/nodes/{{ inventory_hostname }}', lockstep_target_version: 1.34.3}
      hosts:
        cp-1:
          lockstep_versions: {kubelet: 1.33.4, kubeadm: 1.33.4, containerd: 1.7.24}
        worker-1:
          lockstep_versions: {kubelet: 1.33.4, kubeadm: 1.33.4, containerd: 1.7.24}
nodes:
  cp-1:
    base: control_plane
  worker-1:
    base: worker
    files:
      /var/lib/kubelet/kubeadm-flags.env: |
        # Ansible managed
        KUBELET_KUBEADM_ARGS="--container-runtime-endpoint=unix:///run/containerd/containerd.sock --pod-infra-container-image=registry.k8s.io/pause:3.10.1"
