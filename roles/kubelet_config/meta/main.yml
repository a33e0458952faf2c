---
galaxy_info:
  author: The lockstep.k8s contributors
  description: Repair the kubelet's flags, unit and CRI socket
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
allow_duplicates: true
