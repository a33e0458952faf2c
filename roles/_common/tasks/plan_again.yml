---
- name: Read the files that the repairs would bring into effect
  lockstep.k8s.internal.read_for_repairs:
  when: inventory_hostname in _lockstep_plan.read_more

- name: Plan the repairs again
  lockstep.k8s.internal.plan_repairs:
    scope: "{{ _lockstep_scope | default(omit) }}"
    for_upgrade: "{{ _lockstep_for_upgrade | default(false) }}"
    final: true
  register: _lockstep_plan
  run_once: true
  any_errors_fatal: true
