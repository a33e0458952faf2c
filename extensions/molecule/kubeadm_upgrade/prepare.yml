---
- name: Plant the faults
  hosts: all
  become: true
  gather_facts: false
  tasks:
    - name: Plant an old pause image
      ansible.builtin.import_tasks: ../tasks/old_pause.yml

    - name: Plant a removed flag
      ansible.builtin.import_tasks: ../tasks/removed_flag.yml

    - name: Put the flag into effect
      ansible.builtin.systemd_service:
        name: kubelet
        state: restarted

    - name: Plant an overriding drop-in
      ansible.builtin.import_tasks: ../tasks/etcd_drop_in.yml
