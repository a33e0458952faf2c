---
- name: Reconcile this role's checks
  ansible.builtin.import_tasks: ../../reconcile/tasks/run.yml
  vars:
    _lockstep_scope: kubelet_version
