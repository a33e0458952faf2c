---
# The upgrade to the next minor version, of hosts that have just been read.
- name: Repair the hosts
  ansible.builtin.import_role:
    name: lockstep.k8s._common
    tasks_from: repair
  vars:
    _lockstep_for_upgrade: true
    _lockstep_repair: "{{ 'lockstep_repair' in _lockstep_parts }}"

- name: Stop unless the fleet is ready
  ansible.builtin.import_role:
    name: lockstep.k8s._common
    tasks_from: report
  vars:
    _lockstep_gate: true

- name: Plan the upgrade
  lockstep.k8s.internal.plan_upgrade:
    control_planes: "{{ 'lockstep_control_plane' in _lockstep_parts }}"
    kubelets: "{{ 'lockstep_kubelet' in _lockstep_parts }}"
  register: _lockstep_upgrade
  run_once: true
  any_errors_fatal: true

- name: Upgrade the control planes, then the kubelets
  ansible.builtin.include_tasks: upgrade.yml
  when: _lockstep_upgrade.hosts > 0 and not ansible_check_mode
  run_once: "{{ _lockstep_upgrade.hosts == 0 or ansible_check_mode }}"
