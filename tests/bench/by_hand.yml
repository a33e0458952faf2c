---
- name: What people write today to look at their nodes
  hosts: all
  gather_facts: true
  tasks:
    - name: Fetch containerd's configuration
      ansible.builtin.slurp:
        src: /etc/containerd/config.toml

    - name: Fetch kubeadm's flags
      ansible.builtin.slurp:
        src: /var/lib/kubelet/kubeadm-flags.env

    - name: Fetch the kubelet's configuration
      ansible.builtin.slurp:
        src: /var/lib/kubelet/config.yaml

    - name: Fetch the kubelet's extra arguments
      ansible.builtin.slurp:
        src: /etc/default/kubelet

    - name: Look for drop-ins
      ansible.builtin.find:
        paths: /usr/lib/systemd/system/kubelet.service.d

    - name: Ask for versions and holds, one task's worth each
      ansible.builtin.command: "{{ item }}"
      loop: [kubelet --version, kubeadm version, containerd --version, apt-mark showhold]
      changed_when: false
