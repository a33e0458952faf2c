---
- name: Verify
  hosts: all
  become: true
  gather_facts: false
  tasks:
    - name: Ask containerd for its pause image
      ansible.builtin.import_tasks: ../tasks/expect.yml
      vars:
        command: containerd config dump
        says: sandbox_image = "registry.k8s.io/pause:3.10.1"

    - name: See that the node holds it
      ansible.builtin.import_tasks: ../tasks/expect.yml
      vars:
        command: ctr -n k8s.io images ls -q
        says: registry.k8s.io/pause:3.10.1
