---
- name: Save a snapshot of etcd
  tags: always
  any_errors_fatal: true
  block:
    - name: Read the hosts
      lockstep.k8s.internal.etcd_snapshot:
        step: read

    - name: Choose the hosts that save it
      lockstep.k8s.internal.etcd_snapshot:
        step: plan
      register: _lockstep_snapshot
      run_once: true

    - name: Save the snapshot, and the control planes' files
      lockstep.k8s.internal.etcd_snapshot:
        step: save
      when: inventory_hostname in _lockstep_snapshot.hosts
