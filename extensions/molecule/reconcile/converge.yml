---
- name: Converge
  hosts: all
  become: true
  gather_facts: false
  vars:
    lockstep_target_version: 1.34.3
  roles:
    - lockstep.k8s.reconcile
