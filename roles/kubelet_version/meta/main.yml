---
galaxy_info:
  author: The lockstep.k8s contributors
  description: Bring each kubelet to its control plane's version, and hold it there
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
allow_duplicates: true
