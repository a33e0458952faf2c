---
galaxy_info:
  author: The lockstep.k8s contributors
  description: Audit, reconcile, then upgrade with kubeadm, node by node
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
allow_duplicates: true
