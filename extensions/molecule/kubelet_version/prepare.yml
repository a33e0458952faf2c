---
- name: Plant the faults
  hosts: all
  become: true
  gather_facts: false
  tasks:
    - name: Lift the hold
      ansible.builtin.dpkg_selections:
        name: kubelet
        selection: install
