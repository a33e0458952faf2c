---
- name: Audit the fleet
  tags: always
  block:
    - name: Begin
      ansible.builtin.import_tasks: begin.yml

    - name: Examine
      ansible.builtin.import_tasks: examine.yml

    - name: Conclude
      ansible.builtin.import_tasks: conclude.yml
