---
- name: Rehearse the upgrade
  # A play that matches no host would pass in silence, so localhost stands in to say so.
  hosts: "{{ 'localhost' if _lockstep_no_host else lockstep_hosts | default('all') }}"
  gather_facts: false
  strategy: linear
  tags: always
  vars:
    _lockstep_no_host: "{{ query('ansible.builtin.inventory_hostnames', lockstep_hosts | default('all')) | length == 0 }}"
  tasks:
    - name: Run the role
      ansible.builtin.import_role:
        name: lockstep.k8s.rehearse
        rolespec_validate: false  # the role checks its variables itself, with no fork for each host
