---
requires_ansible: ">=2.16.0"
action_groups:
  repair:
    - cri_socket
    - image_alias
    - image_repository
    - kubelet_flags
    - runtime_image
    - sandbox_image
