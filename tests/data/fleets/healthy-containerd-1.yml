---
expected:
  about: Ready for the next minor.
  verdict: ready
  findings: []
  nodes:
    worker-1:
      role: worker
      runtime:
        name: containerd
        sandbox_image: registry.k8s.io/pause:3.10.1
        cgroup_driver: systemd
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
