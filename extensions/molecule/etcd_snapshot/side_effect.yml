---
- name: Save another
  ansible.builtin.import_playbook: converge.yml
