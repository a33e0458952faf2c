---
- name: Begin with {{ _lockstep_batch }}
  lockstep.k8s.host_step:
    step: arrive
  register: _lockstep_visit
  any_errors_fatal: true

- name: Run the tasks of lockstep_before_node
  ansible.builtin.include_tasks: "{{ _lockstep_upgrade.before_node }}"
  when: _lockstep_upgrade.before_node is string

- name: Let kubeadm upgrade the node
  when: _lockstep_visit.kubeadm is string
  block:
    - name: Install kubeadm
      lockstep.k8s.host_step:
        step: install_kubeadm

    - name: Run kubeadm upgrade, which takes minutes on a control plane
      lockstep.k8s.host_step:
        step: run_kubeadm

- name: Upgrade the kubelet
  when: lockstep_upgrade_phase == "kubelet"
  block:
    - name: Drain the node
      lockstep.k8s.host_step:
        step: drain_for_upgrade
      delegate_to: "{{ _lockstep_upgrade.drained_by[inventory_hostname] }}"

    - name: Install and restart the kubelet
      lockstep.k8s.host_step:
        step: install_kubelet

    - name: Wait for the static pods
      lockstep.k8s.host_step:
        step: settle

    - name: Wait until the node is Ready, and uncordon it
      lockstep.k8s.host_step:
        step: uncordon_upgraded
      delegate_to: "{{ _lockstep_upgrade.drained_by[inventory_hostname] }}"

- name: Run the tasks of lockstep_after_node
  ansible.builtin.include_tasks: "{{ _lockstep_upgrade.after_node }}"
  when: _lockstep_upgrade.after_node is string

- name: Finish {{ _lockstep_batch }}
  lockstep.k8s.host_step:
    step: leave
