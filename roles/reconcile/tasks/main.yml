---
- name: Begin
  ansible.builtin.import_tasks: ../../audit/tasks/begin.yml

- name: Examine
  ansible.builtin.import_tasks: ../../audit/tasks/examine.yml

- name: Repair
  ansible.builtin.import_tasks: repair.yml

- name: Conclude
  ansible.builtin.import_tasks: ../../audit/tasks/conclude.yml
