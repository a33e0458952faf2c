---
# Hosts that include a file with the same loop value run it together, and one such batch ends before the next begins.
# The batches go in the order in which they are included, which the throttle makes the inventory's.
- name: Go batch by batch
  throttle: 1
  block:
    - name: Put the hosts into batches
      ansible.builtin.include_tasks:
        file: turn.yml
        apply:
          throttle: 0
      loop: "{{ _lockstep_stages[_lockstep_stage][inventory_hostname] | default([]) }}"
      loop_control:
        loop_var: _lockstep_batch
