---
- name: Verify
  hosts: all
  become: true
  gather_facts: false
  tasks:
    - name: Ask containerd for its pause image
      ansible.builtin.import_tasks: ../tasks/expect.yml
      vars:
        command: containerd config dump
        says: sandbox_image = "registry.k8s.io/pause:3.10.1"

    - name: Ask systemd for the command line
      ansible.builtin.import_tasks: ../tasks/expect.yml
      vars:
        command: systemctl show kubelet -p ExecStart
        says: KUBELET_KUBEADM_ARGS
