---
# Hosts that include a file with the same loop value run it together, and one such batch ends before the next begins.
- name: Visit the hosts of this stage
  ansible.builtin.include_tasks: visit.yml
  loop: "{{ _lockstep_upgrade.stages[_lockstep_stage].batches[inventory_hostname] | default([]) }}"
  loop_control:
    loop_var: _lockstep_batch
  throttle: 1
  vars:
    lockstep_upgrade_phase: "{{ _lockstep_upgrade.stages[_lockstep_stage].phase }}"
