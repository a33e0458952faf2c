---
galaxy_info:
  author: The lockstep.k8s contributors
  description: Save a snapshot of etcd, with each control plane's files
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
allow_duplicates: true
