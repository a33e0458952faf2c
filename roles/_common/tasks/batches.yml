---
- name: Go stage by stage
  ansible.builtin.include_tasks: stage.yml
  loop: "{{ range(_lockstep_stages | length) | list }}"
  loop_control:
    loop_var: _lockstep_stage
  run_once: "{{ _lockstep_stages | length == 0 }}"
