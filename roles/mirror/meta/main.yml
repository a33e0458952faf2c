---
galaxy_info:
  author: The lockstep.k8s contributors
  description: Copy the images of an upgrade into a mirror
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
allow_duplicates: true
