---
- name: Reconcile the fleet
  tags: lockstep_repair
  block:
    - name: Start
      ansible.builtin.import_role:
        name: lockstep.k8s._common
        tasks_from: start
      vars:
        _lockstep_playbook: reconcile

    - name: Read the hosts
      ansible.builtin.import_role:
        name: lockstep.k8s._common
        tasks_from: read

    - name: Repair the hosts
      ansible.builtin.import_role:
        name: lockstep.k8s._common
        tasks_from: repair

    - name: Report
      ansible.builtin.import_role:
        name: lockstep.k8s._common
        tasks_from: report
