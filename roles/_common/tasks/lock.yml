---
- name: Make sure that each cluster is {{ _lockstep_lock_state }}
  lockstep.k8s.internal.lock:
    cluster: "{{ _lockstep_lock.cluster }}"
    state: "{{ _lockstep_lock_state }}"
  loop: "{{ _lockstep_locks }}"
  loop_control:
    loop_var: _lockstep_lock
    label: "{{ _lockstep_lock.cluster }}"
  delegate_to: "{{ _lockstep_lock.host }}"
  run_once: true
  any_errors_fatal: true
