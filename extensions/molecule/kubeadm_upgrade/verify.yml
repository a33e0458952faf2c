---
- name: Verify
  hosts: all
  become: true
  gather_facts: false
  tasks:
    - name: Ask the kubelet
      ansible.builtin.import_tasks: ../tasks/expect.yml
      vars:
        command: kubelet --version
        says: v1.34.3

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

- name: Run a pod
  hosts: kube_control_plane
  become: true
  gather_facts: false
  environment:
    KUBECONFIG: /etc/kubernetes/admin.conf
  tasks:
    - name: Ask the API server
      ansible.builtin.import_tasks: ../tasks/expect.yml
      vars:
        command: kubectl version
        says: "Server Version: v1.34.3"

    - name: Start a pod
      ansible.builtin.import_tasks: ../tasks/expect.yml
      vars:
        command: kubectl run hello --image=registry.k8s.io/placeholder:1
        says: created

    - name: See it ready
      ansible.builtin.import_tasks: ../tasks/expect.yml
      vars:
        command: kubectl wait --for=condition=Ready pod/hello --timeout=90s
        says: condition met
