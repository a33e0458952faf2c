---
- name: Plant the faults
  hosts: all
  gather_facts: false
  tasks:
    - name: Give containerd an old pause image
      ansible.builtin.replace:
        path: "{{ lockstep_root }}/etc/containerd/config.toml"
        regexp: pause:3.10.1
        replace: pause:3.9
