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

    - name: Make the first step
      ansible.builtin.import_tasks: step.yml

    - name: Make the further steps of the route
      ansible.builtin.include_tasks: step.yml
      loop: "{{ range(0 if ansible_check_mode else _lockstep_upgrade.further_steps) | list }}"
      loop_control:
        loop_var: _lockstep_step
      run_once: "{{ _lockstep_upgrade.further_steps == 0 or ansible_check_mode }}"
