---
- name: Note which pods are ready
  lockstep.k8s.internal.verify_pods:
    node: "{{ _lockstep_turn.node_name }}"
    kubeconfig: "{{ _lockstep_turn.kubeconfig }}"
  delegate_to: "{{ _lockstep_turn.drained_by }}"
  throttle: 5

- name: Pull the target's images
  lockstep.k8s.internal.pull_images:
    images: "{{ _lockstep_turn.images }}"
