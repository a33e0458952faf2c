---
- name: Run the tasks of lockstep_between_minors
  ansible.builtin.include_tasks: "{{ _lockstep_upgrade.between_minors }}"
  vars:
    lockstep_reached_version: "{{ _lockstep_turn.reached }}"
    lockstep_next_version: "{{ _lockstep_turn.next }}"
