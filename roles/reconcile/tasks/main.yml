---
- name: Reconcile the fleet
  ansible.builtin.import_tasks: run.yml
  vars:
    _lockstep_scope: ""
