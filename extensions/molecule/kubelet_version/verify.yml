---
- name: Verify
  hosts: all
  become: true
  gather_facts: false
  tasks:
    - name: Ask the kubelet
      ansible.builtin.import_tasks: ../tasks/expect.yml
      vars:
        command: kubelet --version
        says: v1.32.3

    - name: Ask apt for its holds
      ansible.builtin.import_tasks: ../tasks/expect.yml
      vars:
        command: apt-mark showhold
        says: kubelet
