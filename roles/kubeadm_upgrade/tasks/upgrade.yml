---
- name: Pull the target's images
  lockstep.k8s.host_step:
    step: pull
  any_errors_fatal: true

- name: Go through the stages
  ansible.builtin.include_tasks: stage.yml
  loop: "{{ range(_lockstep_upgrade.stages | length) | list }}"
  loop_control:
    loop_var: _lockstep_stage

- name: Stop if a host is unfinished
  lockstep.k8s.fleet_step:
    step: end_upgrade
  run_once: true
  any_errors_fatal: true

- name: Examine the upgraded hosts
  ansible.builtin.import_tasks: ../../audit/tasks/examine.yml

- name: Conclude
  ansible.builtin.import_tasks: ../../audit/tasks/conclude.yml
