---
all:
  vars:
    ansible_connection: local
    lockstep_root: "{{ inventory_dir }}/../nodes/{{ inventory_hostname }}"
    lockstep_versions: {kubelet: 1.33.4, kubeadm: 1.33.4, containerd: 1.7.24}
  children:
    shop:
      vars:
        lockstep_target_version: 1.34.3
      hosts:
        cp-1:
        worker-1:
          lockstep_versions: {kubelet: 1.33.4, kubeadm: 1.33.4, cri-o: 1.33.3}
        worker-2:
          lockstep_versions: {kubelet: 1.34.3, kubeadm: 1.34.3, containerd: 1.7.24}
        worker-3:
    kube_control_plane:
      hosts:
        spray-1:
          lockstep_versions: {kubelet: 1.33.4, kubeadm: 1.33.4, containerd: 2.1.9}
