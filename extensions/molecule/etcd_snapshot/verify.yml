---
- name: Verify
  hosts: kube_control_plane[0]
  become: true
  gather_facts: false
  tasks:
    - name: See one snapshot, which only root can read
      ansible.builtin.import_tasks: ../tasks/expect.yml
      vars:
        command: find /var/lib/lockstep/snapshots -mindepth 1 ( -type d -o -name etcd.db ) -printf '%m %u %f,'
        says: ^700 root \d{8}T\d{6}Z-[^,]+,600 root etcd.db,$
