---
- name: Save what an audit renders
  hosts: k8s_cluster
  gather_facts: false
  tasks:
    - name: Render kubespray's files
      rendered_files:
        directory: "{{ rendered_directory }}"
