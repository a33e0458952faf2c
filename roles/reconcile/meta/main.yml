---
galaxy_info:
  author: The lockstep.k8s contributors
  description: Repair what the audit finds, then audit again
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
allow_duplicates: true
