---
- name: Plan the repairs
  lockstep.k8s.fleet_step:
    step: "{{ _lockstep_planner | default('plan') }}"
    scope: "{{ _lockstep_scope | default('') }}"
  register: _lockstep_plan
  run_once: true
  any_errors_fatal: true

- name: Carry out the plan
  ansible.builtin.import_tasks: batches.yml

- name: Examine the hosts again
  ansible.builtin.include_tasks: ../../audit/tasks/examine.yml
  when: _lockstep_plan.hosts > 0 and not ansible_check_mode
  run_once: "{{ _lockstep_plan.hosts == 0 or ansible_check_mode }}"
