---
- name: Verify
  hosts: all
  become: true
  gather_facts: false
  tasks:
    - name: Ask systemd for the command line
      ansible.builtin.import_tasks: ../tasks/expect.yml
      vars:
        command: systemctl show kubelet -p ExecStart
        says: KUBELET_KUBEADM_ARGS

    - name: See that the other flag is kept
      ansible.builtin.import_tasks: ../tasks/expect.yml
      vars:
        command: cat /etc/default/kubelet
        says: ^KUBELET_EXTRA_ARGS=--max-pods=90$
