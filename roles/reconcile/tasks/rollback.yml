---
- name: Begin
  ansible.builtin.import_tasks: ../../audit/tasks/begin.yml

- name: Read the hosts
  lockstep.k8s.host_step:
    step: read

- name: Find the last reconcile on each host
  lockstep.k8s.host_step:
    step: preview_rollback

- name: Plan the rollback
  lockstep.k8s.fleet_step:
    step: plan_rollback
  register: _lockstep_plan
  run_once: true
  any_errors_fatal: true

- name: Carry out the plan
  ansible.builtin.import_tasks: batches.yml

- name: Say what was rolled back
  lockstep.k8s.fleet_step:
    step: report_rollback
  run_once: true
  any_errors_fatal: true
