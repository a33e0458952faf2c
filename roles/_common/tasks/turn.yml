---
- name: Unless an earlier host has failed, begin with {{ _lockstep_batch }}
  lockstep.k8s.internal.turn:
    phase: "{{ _lockstep_phase }}"
    batch: "{{ _lockstep_batch }}"
    state: begun
  register: _lockstep_turn
  any_errors_fatal: true

# A failure is recorded, and no later host is changed. The host itself fails only after the report.
- name: Take the host's turn
  when: _lockstep_turn.proceed
  any_errors_fatal: false
  block:
    - name: Renew the cluster's lock
      lockstep.k8s.internal.lock:
        cluster: "{{ _lockstep_turn.cluster }}"
        state: locked
      delegate_to: "{{ _lockstep_turn.renew_lock_on | default(inventory_hostname, true) }}"
      when: _lockstep_turn.renew_lock_on is string
      register: _lockstep_renewal
      failed_when: not _lockstep_renewal.locked

    - name: Run the host's tasks
      ansible.builtin.include_tasks: "{{ _lockstep_host_tasks }}"

    - name: Finish with {{ _lockstep_batch }}
      lockstep.k8s.internal.turn:
        phase: "{{ _lockstep_phase }}"
        state: done
  rescue:
    - name: Record the failure
      lockstep.k8s.internal.turn:
        phase: "{{ _lockstep_phase }}"
        state: failed
