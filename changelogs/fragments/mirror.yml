---
minor_changes:
  - mirror - the playbook and role ``mirror`` copy the images of every step with skopeo, from the inventory or a saved list, or through a directory.
  - mirror - the report directory gets ``mirror.json``, with each image's source and destination and each step's packages.
  - images - all images that a registry lacks are one finding. A missing pause image is listed with them, and is still waived by ``pause-image-unavailable``.
  - upgrade - after each node, its static and DaemonSet pods must be ready again and a new sandbox must start, or the run stops and names the pod.
bugfixes:
  - images - ``images.txt`` has the images of every step to the target, and no longer lists new images under ``gcr.io/google-containers``, which lacks them.
