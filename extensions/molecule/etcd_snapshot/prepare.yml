---
- name: Plant what a killed run leaves
  hosts: kube_control_plane
  become: true
  gather_facts: false
  tasks:
    - name: Plant half a snapshot
      ansible.builtin.file:
        path: /var/lib/lockstep/snapshots/.partial-{{ inventory_hostname }}
        state: directory
        mode: "0700"
