---
- name: Work out what the hosts must be able to fetch
  lockstep.k8s.internal.plan_probes:
  register: _lockstep_probes
  run_once: true
  any_errors_fatal: true

- name: Ask registries, package sources and the API server
  lockstep.k8s.internal.probe:
  when: _lockstep_probes.hosts | default(0) > 0
  run_once: "{{ _lockstep_probes.hosts | default(0) == 0 }}"
  throttle: 20
