---
- name: Pull the target's images
  lockstep.k8s.internal.pull_images:
    images: "{{ _lockstep_turn.images }}"
