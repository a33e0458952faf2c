---
- name: Judge the fleet
  lockstep.k8s.fleet_step:
    step: "{{ _lockstep_reporter | default('report') }}"
    scope: "{{ _lockstep_scope | default('') }}"
  register: lockstep_report
  run_once: true
  any_errors_fatal: true

# A task of its own: a failed task prints its whole result, which would bury the report.
- name: Stop unless the fleet is ready
  ansible.builtin.fail:
    msg: "{{ lockstep_report.msg }}"
  when: lockstep_report.fails
  run_once: true
  any_errors_fatal: true
