---
- name: Verify
  hosts: all
  become: true
  gather_facts: false
  vars:
    lockstep_target_version: 1.33.4
    lockstep_kubeadm_config: /root/invalid.yaml
    lockstep_fail_on: never
  roles:
    - lockstep.k8s.rehearse
  tasks:
    - name: See that kubeadm has confirmed the fault
      ansible.builtin.assert:
        that: >-
          lockstep_report.findings | selectattr('confirmed') | map(attribute='source') | list
          == [{'file': '/root/invalid.yaml', 'line': 10}]
