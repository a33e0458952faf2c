---
- name: Audit the fleet before kubespray's own plays
  ansible.builtin.import_playbook: audit.yml
  vars:
    _lockstep_kubespray_run: true
