---
scenario:
  name: kubelet_version
