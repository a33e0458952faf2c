---
- name: Make room for a change that needs a drained node
  when: _lockstep_turn.drain
  block:
    - name: Download the packages, and try the change as a dry run
      lockstep.k8s.internal.apply_changes:
        download_only: true

    - name: Drain the node
      lockstep.k8s.internal.drain:
        node: "{{ _lockstep_turn.node_name }}"
        kubeconfig: "{{ _lockstep_turn.kubeconfig }}"
        options: "{{ lockstep_drain_options | default(omit, true) }}"
        timeout: "{{ lockstep_drain_timeout | default(omit, true) }}"
      delegate_to: "{{ _lockstep_turn.drained_by | default(inventory_hostname) }}"

- name: Change the host
  block:
    - name: Make the planned changes
      lockstep.k8s.internal.apply_changes:
  always:
    - name: Wait until the node is Ready, and uncordon it
      lockstep.k8s.internal.uncordon:
        node: "{{ _lockstep_turn.node_name }}"
        kubeconfig: "{{ _lockstep_turn.kubeconfig }}"
      delegate_to: "{{ _lockstep_turn.drained_by | default(inventory_hostname) }}"
      when: _lockstep_turn.drain
