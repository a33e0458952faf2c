---
- name: Plan the repairs
  lockstep.k8s.internal.plan_repairs:
    scope: "{{ _lockstep_scope | default(omit) }}"
    for_upgrade: "{{ _lockstep_for_upgrade | default(false) }}"
    repair: "{{ _lockstep_repair | default(true) }}"
  register: _lockstep_plan
  run_once: true
  any_errors_fatal: true

- name: Carry out the repairs
  ansible.builtin.include_tasks: repair_hosts.yml
  when: _lockstep_plan.hosts > 0
  run_once: "{{ _lockstep_plan.hosts == 0 }}"
