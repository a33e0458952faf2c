---
- name: Give containerd an old pause image
  ansible.builtin.replace:
    path: /etc/containerd/config.toml
    regexp: 'sandbox_image = ".*"'
    replace: sandbox_image = "registry.k8s.io/pause:3.9"

- name: Put it into effect
  ansible.builtin.shell: systemctl reset-failed containerd && systemctl restart containerd  # noqa: command-instead-of-module
  changed_when: true
