---
- name: Judge the fleet, and write the report
  lockstep.k8s.internal.report:
    scope: "{{ _lockstep_scope | default(omit) }}"
    gate: "{{ _lockstep_gate | default(false) }}"
  register: lockstep_report
  run_once: true
  any_errors_fatal: true

# Before ansible-core 2.19, each host would walk through the whole report to look at one key of it.
- name: Note the hosts at fault
  ansible.builtin.set_fact:
    _lockstep_fault:
      hosts: "{{ lockstep_report.hosts_at_fault }}"
      msg: "{{ lockstep_report.msg }}"
  run_once: true

# A task of its own: a failed task prints its whole result, which would bury the report.
- name: Fail the hosts at fault, and stop the others
  ansible.builtin.fail:
    msg: "{{ _lockstep_fault.msg }}"
  when: inventory_hostname in _lockstep_fault.hosts
  run_once: "{{ _lockstep_fault.hosts | length == 0 }}"
  any_errors_fatal: true
