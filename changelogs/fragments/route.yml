---
minor_changes:
  - >-
    reports - For a target several minor versions ahead, the report opens with the route. Each step has the patch release that the package
    source offers to all hosts, or its release of kubespray, and lists what must be repaired before it.
  - >-
    upgrade - With ``lockstep_through_minors=true``, ``kubeadm_upgrade`` makes one upgrade for each minor version up to the target.
    A run that is resumed keeps the route, and ``lockstep_between_minors`` names a task file to run between the steps.
  - upgrade - A worker stays cordoned for a shorter time. kubectl is now installed with kubeadm, before the drain.
bugfixes:
  - audit - ``upgrade-path`` no longer proposes a patch release that the package source lacks, and it comes first in the report.
