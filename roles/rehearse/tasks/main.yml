---
- name: Audit the fleet, and try the target's programs
  ansible.builtin.import_role:
    name: lockstep.k8s.audit
    rolespec_validate: false
  vars:
    lockstep_rehearse: true
