---
scenario:
  name: kubelet_config
