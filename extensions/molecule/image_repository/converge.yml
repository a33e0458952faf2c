---
- name: Converge
  hosts: all
  become: true
  gather_facts: false
  vars:
    lockstep_image_repository: registry.lab/k8s
  roles:
    - lockstep.k8s.image_repository
