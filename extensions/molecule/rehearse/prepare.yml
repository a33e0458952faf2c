---
- name: Prepare for kubeadm init
  hosts: all
  become: true
  gather_facts: false
  tasks:
    - name: Write a valid configuration and an invalid one
      ansible.builtin.copy:
        dest: /root/{{ item.key }}.yaml
        mode: "0600"
        content: |
          apiVersion: kubeadm.k8s.io/v1beta4
          kind: InitConfiguration
          nodeRegistration:
            ignorePreflightErrors: [SystemVerification, NumCPU, Swap]
          ---
          apiVersion: kubeadm.k8s.io/v1beta4
          kind: ClusterConfiguration
          kubernetesVersion: v1.33.4
          networking:
            dnsDomain: {{ item.value }}
      loop: "{{ {'valid': 'cluster.local', 'invalid': 'Cluster_Local'} | dict2items }}"
