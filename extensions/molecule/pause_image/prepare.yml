---
- name: Plant the faults
  hosts: all
  become: true
  gather_facts: false
  tasks:
    - name: Plant an old pause image
      ansible.builtin.import_tasks: ../tasks/old_pause.yml
