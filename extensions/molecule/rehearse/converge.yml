---
- name: Converge
  hosts: all
  become: true
  gather_facts: false
  vars:
    lockstep_target_version: 1.33.4
    lockstep_kubeadm_config: /root/valid.yaml
  roles:
    - lockstep.k8s.rehearse
