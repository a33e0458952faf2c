---
- name: Read the hosts
  lockstep.k8s.internal.read_host:

- name: Probe
  ansible.builtin.import_tasks: probe.yml

- name: With the route's patch releases known, ask for the rest
  ansible.builtin.include_tasks: probe.yml
  when: _lockstep_probes.again | default(false)
  run_once: "{{ not _lockstep_probes.again | default(false) }}"

- name: Work out which of the target's programs to try
  lockstep.k8s.internal.plan_trials:
  register: _lockstep_trials
  run_once: true
  any_errors_fatal: true

- name: Rehearse
  ansible.builtin.include_tasks: rehearse.yml
  when: _lockstep_trials.nodes | length > 0
  run_once: "{{ _lockstep_trials.nodes | length == 0 }}"
