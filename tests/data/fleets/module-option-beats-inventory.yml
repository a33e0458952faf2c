---
expected:
  about: The inventory says lockstep_fail_on never. The option fail_on of fleet_audit in gate.yml must still fail
    the run.
  options:
  - gate.yml
  verdict: blocked
  findings:
  - check: node-name-mismatch
    severity: blocker
    hosts:
    - worker-1
  reconcile: false
inventory:
  gate.yml: |
    - name: A gate that must hold whatever the inventory says
      hosts: all
      gather_facts: false
      tasks:
        - name: Read each node
          lockstep.k8s.node_info:
        - name: Fail on a blocker
          lockstep.k8s.fleet_audit:
            fail_on: blocker
          run_once: true
  inventory.yml: |
    all:
      vars:
        ansible_connection: local
        lockstep_root: '{{ inventory_dir }}/nodes/{{ inventory_hostname }}'
        lockstep_target_version: 1.34.3
        lockstep_versions: {kubelet: 1.33.4, kubeadm: 1.33.4, containerd: 1.7.24}
        lockstep_fail_on: never
      hosts:
        cp-1:
        worker-1:
nodes:
  cp-1:
    base: control_plane
  worker-1:
    base: worker
    files:
      /etc/hostname: |
        worker-1-new
