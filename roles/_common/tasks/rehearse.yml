---
- name: Try the target's kubeadm and kubelet
  lockstep.k8s.internal.make_trials:
  when: inventory_hostname in _lockstep_trials.nodes

- name: Try the target's control plane, on one host at a time
  lockstep.k8s.internal.make_trials:
    control_plane: true
  when: inventory_hostname in _lockstep_trials.control_planes
  run_once: "{{ _lockstep_trials.control_planes | length == 0 }}"
  throttle: 1
