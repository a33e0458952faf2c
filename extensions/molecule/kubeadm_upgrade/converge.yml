---
- name: Converge
  hosts: all
  become: true
  gather_facts: false
  vars:
    lockstep_target_version: 1.34.3
    lockstep_alias_images: true
    lockstep_kubeadm_options: --ignore-preflight-errors=SystemVerification,NumCPU
  roles:
    - lockstep.k8s.kubeadm_upgrade
