---
- name: Give the kubelet a flag that 1.34 rejects
  ansible.builtin.copy:
    dest: /etc/default/kubelet
    content: |
      KUBELET_EXTRA_ARGS=--cloud-config= --max-pods=90
    mode: "0644"
