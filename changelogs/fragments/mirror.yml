---
minor_changes:
  - mirror - The playbook and role ``mirror`` copy the images of every step with skopeo, from the inventory or a saved list, or through a directory.
  - mirror - The report directory gets ``mirror.json``, with each image's source and destination and each step's packages.
  - images - All images that a registry lacks are one finding. A missing pause image is listed with them, and is still waived by ``pause-image-unavailable``.
bugfixes:
  - images - ``images.txt`` has the images of every step to the target, and no longer lists new images under ``gcr.io/google-containers``, which lacks them.
breaking_changes:
  - >-
    upgrade - After each node, its static pods and the DaemonSet pods that were ready must be ready again, and a new sandbox must
    start, or the run stops and names the pod. Allow the upgrade's credentials to create a pod in kube-system.
