---
- name: Start containerd, now and at boot
  ansible.builtin.systemd_service:
    name: containerd
    state: started
    enabled: true

- name: Write the configuration for kubeadm init
  ansible.builtin.template:
    src: kubeadm.yaml.j2
    dest: "{{ kube_node_config }}"
    mode: "0600"
