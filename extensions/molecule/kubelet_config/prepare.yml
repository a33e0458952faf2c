---
- name: Plant the faults
  hosts: all
  become: true
  gather_facts: false
  tasks:
    - name: Plant an overriding drop-in
      ansible.builtin.import_tasks: ../tasks/etcd_drop_in.yml

    - name: Plant a removed flag
      ansible.builtin.import_tasks: ../tasks/removed_flag.yml
