---
- name: Start
  ansible.builtin.import_role:
    name: lockstep.k8s._common
    tasks_from: start
  vars:
    _lockstep_playbook: rollback

- name: Read the hosts
  lockstep.k8s.internal.read_host:

- name: Find the last run in each host's journal
  lockstep.k8s.internal.read_journal:

- name: Choose the fleet's last run
  lockstep.k8s.internal.plan_rollback:
  register: _lockstep_last
  run_once: true
  any_errors_fatal: true

- name: Find what undoing it would change
  lockstep.k8s.internal.read_journal:
    undo: "{{ _lockstep_last.runs }}"

- name: Plan the rollback
  lockstep.k8s.internal.plan_rollback:
    undo: "{{ _lockstep_last.runs }}"
  register: _lockstep_plan
  run_once: true
  any_errors_fatal: true

- name: Undo the changes
  ansible.builtin.import_role:
    name: lockstep.k8s._common
    tasks_from: change

- name: Read the hosts again
  lockstep.k8s.internal.read_host:
  when: _lockstep_plan.hosts > 0 and not ansible_check_mode

- name: Report
  ansible.builtin.import_role:
    name: lockstep.k8s._common
    tasks_from: report
