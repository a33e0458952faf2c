---
# Each tag selects its part, and the gate runs with any of them.
- name: Upgrade the fleet
  tags: [lockstep_repair, lockstep_control_plane, lockstep_kubelet]
  vars:
    _lockstep_all_parts: [lockstep_repair, lockstep_control_plane, lockstep_kubelet]
    _lockstep_parts: "{{ _lockstep_all_parts | intersect(ansible_run_tags) or _lockstep_all_parts }}"
  block:
    - name: Start
      ansible.builtin.import_role:
        name: lockstep.k8s._common
        tasks_from: start
      vars:
        _lockstep_playbook: kubeadm_upgrade

    - name: Learn how far an earlier run got
      lockstep.k8s.internal.upgrade_progress:

    - name: Read the hosts
      ansible.builtin.import_role:
        name: lockstep.k8s._common
        tasks_from: read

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
