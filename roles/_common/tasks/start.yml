---
- name: Look at the inventory
  lockstep.k8s.internal.start:
    playbook: "{{ _lockstep_playbook }}"
  register: _lockstep_start
  run_once: true
  any_errors_fatal: true

# Even a skipped task costs a fork for each host. `run_once` avoids that when no host has anything to do.
- name: Build the groups that kubespray builds
  ansible.builtin.group_by:
    key: "{{ _lockstep_group }}"
  loop: "{{ _lockstep_start.join[inventory_hostname] | default([]) }}"
  loop_control:
    loop_var: _lockstep_group
  run_once: "{{ _lockstep_start.join | length == 0 }}"
  changed_when: false
