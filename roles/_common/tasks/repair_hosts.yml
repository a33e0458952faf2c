---
- name: Complete the plan
  ansible.builtin.include_tasks: plan_again.yml
  when: _lockstep_plan.read_more | length > 0
  run_once: "{{ _lockstep_plan.read_more | length == 0 }}"

- name: Change the hosts
  ansible.builtin.import_tasks: change.yml

- name: Read the hosts again
  ansible.builtin.include_tasks: read.yml
  when: not ansible_check_mode
  run_once: "{{ ansible_check_mode }}"
