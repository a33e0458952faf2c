---
- name: Note on the node how far along the route its cluster is
  lockstep.k8s.internal.upgrade_route:
    step_done: "{{ _lockstep_phase == 'step' }}"
