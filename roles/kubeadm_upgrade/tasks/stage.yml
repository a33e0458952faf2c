---
# Batches are made as in the reconcile role's batches.yml.
- name: Go batch by batch
  throttle: 1
  block:
    - name: Visit the hosts of this stage
      ansible.builtin.include_tasks:
        file: visit.yml
        apply:
          throttle: 0
      loop: "{{ _lockstep_upgrade.stages[_lockstep_stage].batches[inventory_hostname] | default([]) }}"
      loop_control:
        loop_var: _lockstep_batch
      vars:
        lockstep_upgrade_phase: "{{ _lockstep_upgrade.stages[_lockstep_stage].phase }}"
