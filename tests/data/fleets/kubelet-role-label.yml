---
expected:
  about: A kubelet may not give itself a role label. It exits at its next start.
  verdict: blocked
  findings:
  - severity: blocker
    hosts:
    - worker-1
    mentions:
    - node-role.kubernetes.io/worker
    file: /etc/default/kubelet
  keeps:
    nodes/worker-1/etc/default/kubelet: example.com/pool=batch
  playbooks: false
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
      /etc/default/kubelet: "KUBELET_EXTRA_ARGS=--node-labels=node-role.kubernetes.io/worker=,example.com/pool=batch\n"
