---
- name: Verify
  hosts: all
  gather_facts: false
  vars:
    lockstep_target_version: 1.34.3
    lockstep_fail_on: warning
  roles:
    - lockstep.k8s.audit
