---
- name: Prepare the node, and bring it into step  # noqa: role-name[path]
  hosts: all
  become: true
  gather_facts: false
  vars:
    lockstep_kubeadm_config: /etc/kubeadm.yaml
  roles:
    - ../../roles/kube_node
    - lockstep.k8s.reconcile
