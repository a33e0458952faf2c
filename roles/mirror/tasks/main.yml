---
- name: Look for skopeo
  lockstep.k8s.internal.mirror:
    stage: prepare
  register: _lockstep_mirror
  run_once: true
  any_errors_fatal: true

- name: Learn from the hosts what they need
  ansible.builtin.include_tasks: read.yml
  when: _lockstep_mirror.reads_hosts

- name: Copy the images
  lockstep.k8s.internal.mirror:
    stage: fill
  register: _lockstep_mirror
  run_once: true
  any_errors_fatal: true

# A task of its own: a failed task prints its whole result, and does not count as changed.
- name: Fail if an image is not in place
  ansible.builtin.fail:
    msg: "{{ _lockstep_mirror.msg }}"
  when: _lockstep_mirror.fails
  run_once: true
  any_errors_fatal: true
