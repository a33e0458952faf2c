---
# Hosts that include a file with the same loop value run it together, and one such batch ends before the next begins.
# The batches go in the order in which they are included, which the throttle makes the inventory's.
- name: Go batch by batch
  throttle: 1
  block:
    - name: Change control-plane and etcd hosts, one by one
      ansible.builtin.include_tasks:
        file: batch.yml
        apply:
          throttle: 0
      loop: "{{ _lockstep_plan.first[inventory_hostname] | default([]) }}"
      loop_control:
        loop_var: _lockstep_batch
      run_once: "{{ _lockstep_plan.first | length == 0 }}"

    - name: Change workers, in batches
      ansible.builtin.include_tasks:
        file: batch.yml
        apply:
          throttle: 0
      loop: "{{ _lockstep_plan.then[inventory_hostname] | default([]) }}"
      loop_control:
        loop_var: _lockstep_batch
      run_once: "{{ _lockstep_plan.then | length == 0 }}"
