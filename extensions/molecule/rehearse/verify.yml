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
    - name: See the refusal traced to its line
      ansible.builtin.assert:
        that: >-
          lockstep_report.findings | selectattr('check', '==', 'rehearsal-refused') | map(attribute='source') | list
          == [{'file': '/root/invalid.yaml', 'line': 10}]
