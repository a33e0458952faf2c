---
- name: Reconcile this role's checks
  ansible.builtin.import_tasks: ../../reconcile/tasks/main.yml
  vars:
    _lockstep_scope: kubelet_version
