---
- name: Note on the node that this phase has begun
  lockstep.k8s.internal.upgrade_progress:
    phase: "{{ lockstep_upgrade_phase }}"
    state: begun

- name: Note which pods are ready
  lockstep.k8s.internal.verify_pods:
    node: "{{ _lockstep_turn.node_name }}"
    kubeconfig: "{{ _lockstep_turn.kubeconfig }}"
  delegate_to: "{{ _lockstep_turn.drained_by }}"

- name: Run the tasks of lockstep_before_node
  ansible.builtin.include_tasks: "{{ _lockstep_upgrade.before_node }}"
  when: _lockstep_upgrade.before_node is string

- name: Let kubeadm upgrade the node
  when: _lockstep_turn.kubeadm_arguments | length > 0
  block:
    # kubectl comes now, so that only the kubelet is left to install while the node is cordoned.
    - name: Install kubeadm and kubectl
      lockstep.k8s.internal.install_packages:
        names: [kubeadm, kubectl]
        version: "{{ _lockstep_turn.version }}"

    - name: Run kubeadm upgrade; follow it in /var/lib/lockstep/upgrade.log
      lockstep.k8s.internal.kubeadm:
        arguments: "{{ _lockstep_turn.kubeadm_arguments }}"

- name: Upgrade the kubelet
  when: lockstep_upgrade_phase == "kubelet"
  block:
    - name: Download the kubelet and kubectl
      lockstep.k8s.internal.install_packages:
        names: [kubelet, kubectl]
        version: "{{ _lockstep_turn.version }}"
        download_only: true

    - name: Drain the node
      lockstep.k8s.internal.drain:
        node: "{{ _lockstep_turn.node_name }}"
        kubeconfig: "{{ _lockstep_turn.kubeconfig }}"
        options: "{{ lockstep_drain_options | default(omit, true) }}"
        timeout: "{{ lockstep_drain_timeout | default(omit, true) }}"
      delegate_to: "{{ _lockstep_turn.drained_by }}"

    - name: Install the kubelet and kubectl, and restart the kubelet
      lockstep.k8s.internal.install_packages:
        names: [kubelet, kubectl]
        version: "{{ _lockstep_turn.version }}"
      register: _lockstep_install

    - name: Wait until the API server has settled
      lockstep.k8s.internal.upgrade_progress:
        phase: kubelet
        state: settled
      when: _lockstep_turn.control_plane

    - name: Wait until the node is Ready, and uncordon it
      lockstep.k8s.internal.uncordon:
        node: "{{ _lockstep_turn.node_name }}"
        kubeconfig: "{{ _lockstep_turn.kubeconfig }}"
        kubelet_version: "{{ _lockstep_turn.version }}"
        restarted: "{{ _lockstep_install.changed and not _lockstep_turn.control_plane }}"
      delegate_to: "{{ _lockstep_turn.drained_by }}"

- name: Run the tasks of lockstep_after_node
  ansible.builtin.include_tasks: "{{ _lockstep_upgrade.after_node }}"
  when: _lockstep_upgrade.after_node is string

- name: Verify that the node's pods are ready again, and that a new sandbox starts
  lockstep.k8s.internal.verify_pods:
    node: "{{ _lockstep_turn.node_name }}"
    kubeconfig: "{{ _lockstep_turn.kubeconfig }}"
    after: "{{ lockstep_upgrade_phase }}"
  delegate_to: "{{ _lockstep_turn.drained_by }}"

- name: Note on the node that this phase is done
  lockstep.k8s.internal.upgrade_progress:
    phase: "{{ lockstep_upgrade_phase }}"
    state: done
