---
- name: Prepare the node, and bring it into step with its kubeadm configuration
  hosts: all
  become: true
  gather_facts: false
  vars:
    lockstep_kubeadm_config: /etc/kubeadm.yaml
  roles:
    - ../../roles/kube_node  # noqa: role-name[path]
    - lockstep.k8s.reconcile
