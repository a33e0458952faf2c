---
- name: Lock the clusters
  ansible.builtin.import_tasks: lock.yml
  vars:
    _lockstep_locks: "{{ _lockstep_plan.locks }}"
    _lockstep_lock_state: locked

- name: Change control-plane and etcd hosts one by one, then workers in batches
  ansible.builtin.import_tasks: batches.yml
  vars:
    _lockstep_stages: "{{ _lockstep_plan.stages }}"
    _lockstep_phase: repair
    _lockstep_host_tasks: change_host.yml

- name: Unlock the clusters
  ansible.builtin.import_tasks: lock.yml
  vars:
    _lockstep_locks: "{{ _lockstep_plan.locks }}"
    _lockstep_lock_state: unlocked
