---
expected:
  about: The upgrade is given --patches, and only the control plane has that folder.
  options:
  - -e
  - '@vars.yml'
  verdict: blocked
  findings:
  - severity: blocker
    hosts:
    - worker-1
    mentions:
    - /etc/kubernetes/patches
inventory:
  inventory.yml: |
    all:
      vars: {ansible_connection: local, lockstep_root: '{{ inventory_dir }}/nodes/{{ inventory_hostname }}', lockstep_target_version: 1.34.3}
      hosts:
        cp-1:
          lockstep_versions: {kubelet: 1.33.4, kubeadm: 1.33.4, containerd: 1.7.24}
        worker-1:
          lockstep_versions: {kubelet: 1.33.4, kubeadm: 1.33.4, containerd: 1.7.24}
  vars.yml: |
    lockstep_kubeadm_options: --patches /etc/kubernetes/patches
nodes:
  cp-1:
    base: control_plane
    files:
      /etc/kubernetes/patches/kube-apiserver+json.yaml: |
        - {op: add, path: /metadata/labels/team, value: platform}
  worker-1:
    base: worker
