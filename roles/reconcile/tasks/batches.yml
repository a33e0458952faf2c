---
# Hosts that include a file with the same loop value run it together, and one such batch ends before the next begins.
- name: Change control-plane and etcd hosts, one by one
  ansible.builtin.include_tasks:
    file: batch.yml
    apply:
      tags: always
  loop: "{{ _lockstep_plan.first[inventory_hostname] | default([]) }}"
  loop_control:
    loop_var: _lockstep_batch
  run_once: "{{ _lockstep_plan.first | length == 0 }}"
  throttle: 1

- name: Change workers, in batches
  ansible.builtin.include_tasks:
    file: batch.yml
    apply:
      tags: always
  loop: "{{ _lockstep_plan.then[inventory_hostname] | default([]) }}"
  loop_control:
    loop_var: _lockstep_batch
  run_once: "{{ _lockstep_plan.then | length == 0 }}"
  throttle: 1
