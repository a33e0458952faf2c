---
- name: Verify
  hosts: all
  become: true
  gather_facts: false
  vars:
    lockstep_target_version: 1.34.3
  roles:
    - lockstep.k8s.audit
  tasks:
    - name: See the fault named
      ansible.builtin.assert:
        that: lockstep_report.findings | selectattr('found', '==', 'registry.k8s.io/pause:3.9') | length == 1

    - name: See that it is still there
      ansible.builtin.import_tasks: ../tasks/expect.yml
      vars:
        command: containerd config dump
        says: sandbox_image = "registry.k8s.io/pause:3.9"
