---
# A failure is noted, and stops every later host. The run itself fails after the report.
- name: Drain the node
  lockstep.k8s.host_step:
    step: drain
  delegate_to: "{{ _lockstep_plan.drained_by[inventory_hostname] | default(inventory_hostname) }}"
  when: inventory_hostname in _lockstep_plan.drained_by
  register: _lockstep_step
  ignore_errors: true

- name: Change the host
  lockstep.k8s.host_step:
    step: repair
  register: _lockstep_step
  ignore_errors: true

- name: Uncordon the node
  lockstep.k8s.host_step:
    step: uncordon
  delegate_to: "{{ _lockstep_plan.drained_by[inventory_hostname] | default(inventory_hostname) }}"
  when: inventory_hostname in _lockstep_plan.drained_by
  register: _lockstep_step
  ignore_errors: true
