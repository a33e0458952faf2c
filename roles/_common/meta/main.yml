---
galaxy_info:
  author: The lockstep.k8s contributors
  description: Report what stands between a fleet and its upgrade
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
allow_duplicates: true
