---
- name: Begin
  ansible.builtin.import_tasks: ../../audit/tasks/begin.yml

- name: Learn how far an earlier run got
  lockstep.k8s.host_step:
    step: recall

- name: Examine
  ansible.builtin.import_tasks: ../../audit/tasks/examine.yml

- name: Repair
  ansible.builtin.import_tasks: ../../reconcile/tasks/repair.yml
  vars:
    _lockstep_planner: plan_upgrade_repairs

- name: Gate
  ansible.builtin.import_tasks: ../../audit/tasks/conclude.yml
  vars:
    _lockstep_reporter: report_for_upgrade

- name: Plan the upgrade
  lockstep.k8s.fleet_step:
    step: plan_upgrade
  register: _lockstep_upgrade
  run_once: true
  any_errors_fatal: true

- name: Upgrade
  ansible.builtin.include_tasks: upgrade.yml
  when: _lockstep_upgrade.hosts > 0 and not ansible_check_mode
  run_once: "{{ _lockstep_upgrade.hosts == 0 or ansible_check_mode }}"
