---
- name: Reconcile this role's checks
  ansible.builtin.import_role:
    name: lockstep.k8s.reconcile
    rolespec_validate: false
  vars:
    _lockstep_scope: pause_image
