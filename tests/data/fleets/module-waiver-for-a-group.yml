---
expected:
  about: The option ignore of fleet_audit in gate.yml names a group, as lockstep_ignore may. Its report is the last
    one.
  options:
  - gate.yml
  verdict: ready
  findings: []
  reconcile: false
inventory:
  gate.yml: |
    - name: Judge again, with a waiver for a group
      hosts: all
      gather_facts: false
      tasks:
        - name: Read each node
          lockstep.k8s.node_info:
        - name: Waive the finding for the group
          lockstep.k8s.fleet_audit:
            ignore:
              - {check: node-name-mismatch, hosts: [edge]}
          run_once: true
  inventory.yml: |
    all:
      vars:
        ansible_connection: local
        lockstep_root: '{{ inventory_dir }}/nodes/{{ inventory_hostname }}'
        lockstep_target_version: 1.34.3
        lockstep_versions: {kubelet: 1.33.4, kubeadm: 1.33.4, containerd: 1.7.24}
        lockstep_fail_on: never  # so that the audit playbook goes on to gate.yml
      hosts:
        cp-1:
        worker-1:
      children:
        edge:
          hosts:
            worker-1:
nodes:
  cp-1:
    base: control_plane
  worker-1:
    base: worker
    files:
      /etc/hostname: |
        worker-1-new
