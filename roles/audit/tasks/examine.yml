---
- name: Read the hosts
  lockstep.k8s.host_step:
    step: read

- name: Work out what the hosts must be able to fetch
  lockstep.k8s.fleet_step:
    step: questions
  register: _lockstep_questions
  run_once: true
  any_errors_fatal: true

- name: Ask registries and package sources
  lockstep.k8s.host_step:
    step: probe
  when: _lockstep_questions.hosts | default(0) > 0
  run_once: "{{ _lockstep_questions.hosts | default(0) == 0 }}"
  throttle: 20
