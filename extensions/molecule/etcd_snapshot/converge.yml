---
- name: Converge
  hosts: all
  become: true
  gather_facts: false
  vars:
    lockstep_etcd_snapshot_keep: 1
  roles:
    - lockstep.k8s.etcd_snapshot
