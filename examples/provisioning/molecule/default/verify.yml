---
- name: Verify that kubeadm init will work
  hosts: all
  become: true
  gather_facts: false
  vars:
    lockstep_kubeadm_config: /etc/kubeadm.yaml
  roles:
    - lockstep.k8s.audit
