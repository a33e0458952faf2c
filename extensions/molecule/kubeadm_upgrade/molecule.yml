---
scenario:
  name: kubeadm_upgrade
