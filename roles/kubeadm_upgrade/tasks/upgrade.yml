---
- name: Lock the clusters
  ansible.builtin.import_role:
    name: lockstep.k8s._common
    tasks_from: lock
  vars:
    _lockstep_locks: "{{ _lockstep_upgrade.locks }}"
    _lockstep_lock_state: locked

- name: Store the route
  ansible.builtin.import_role:
    name: lockstep.k8s._common
    tasks_from: batches
  vars:
    _lockstep_stages: "{{ _lockstep_upgrade.route }}"
    _lockstep_phase: route
    _lockstep_host_tasks: "{{ ansible_parent_role_paths | first }}/tasks/store_route.yml"

- name: Pull the images on all hosts
  ansible.builtin.import_role:
    name: lockstep.k8s._common
    tasks_from: batches
  vars:
    _lockstep_stages: "{{ _lockstep_upgrade.images }}"
    _lockstep_phase: images
    _lockstep_host_tasks: "{{ ansible_parent_role_paths | first }}/tasks/pull_images.yml"

- name: Save a snapshot of etcd, and the control planes' files
  lockstep.k8s.internal.etcd_snapshot:
    step: upgrade
  when: inventory_hostname in _lockstep_upgrade.snapshots

- name: Upgrade the control planes, one by one
  ansible.builtin.import_role:
    name: lockstep.k8s._common
    tasks_from: batches
  vars:
    _lockstep_stages: "{{ _lockstep_upgrade.control_planes }}"
    _lockstep_phase: control_plane
    _lockstep_host_tasks: "{{ ansible_parent_role_paths | first }}/tasks/upgrade_host.yml"
    lockstep_upgrade_phase: control_plane

- name: Upgrade the kubelets of control planes one by one, then workers in batches
  ansible.builtin.import_role:
    name: lockstep.k8s._common
    tasks_from: batches
  vars:
    _lockstep_stages: "{{ _lockstep_upgrade.kubelets }}"
    _lockstep_phase: kubelet
    _lockstep_host_tasks: "{{ ansible_parent_role_paths | first }}/tasks/upgrade_host.yml"
    lockstep_upgrade_phase: kubelet

- name: Run the tasks between two minor versions
  ansible.builtin.import_role:
    name: lockstep.k8s._common
    tasks_from: batches
  vars:
    _lockstep_stages: "{{ _lockstep_upgrade.between }}"
    _lockstep_phase: between_minors
    _lockstep_host_tasks: "{{ ansible_parent_role_paths | first }}/tasks/between_minors.yml"

- name: Note that this step of the route is done
  ansible.builtin.import_role:
    name: lockstep.k8s._common
    tasks_from: batches
  vars:
    _lockstep_stages: "{{ _lockstep_upgrade.route }}"
    _lockstep_phase: step
    _lockstep_host_tasks: "{{ ansible_parent_role_paths | first }}/tasks/store_route.yml"

- name: Unlock the clusters
  ansible.builtin.import_role:
    name: lockstep.k8s._common
    tasks_from: lock
  vars:
    _lockstep_locks: "{{ _lockstep_upgrade.locks }}"
    _lockstep_lock_state: unlocked

- name: Read the hosts again
  ansible.builtin.import_role:
    name: lockstep.k8s._common
    tasks_from: read

- name: Learn whether a failure has stopped the run
  lockstep.k8s.internal.upgrade_route:
  register: _lockstep_walk
  run_once: true
  any_errors_fatal: true

- name: Report, unless another step follows
  ansible.builtin.import_role:
    name: lockstep.k8s._common
    tasks_from: report
  when: _lockstep_upgrade.further_steps == 0 or _lockstep_walk.stopped
