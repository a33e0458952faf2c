---
galaxy_info:
  author: The lockstep.k8s contributors
  description: Try the upgrade with the target's own programs
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
allow_duplicates: true
