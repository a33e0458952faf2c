---
- name: Read the hosts
  lockstep.k8s.internal.read_host:

- name: Probe
  ansible.builtin.import_tasks: probe.yml

- name: With the route's patch releases known, ask for the rest
  ansible.builtin.include_tasks: probe.yml
  when: _lockstep_probes.again | default(false)
  run_once: "{{ not _lockstep_probes.again | default(false) }}"
