---
- name: Start
  ansible.builtin.import_role:
    name: lockstep.k8s._common
    tasks_from: start
  vars:
    _lockstep_playbook: audit

- name: Read the hosts
  ansible.builtin.import_role:
    name: lockstep.k8s._common
    tasks_from: read
