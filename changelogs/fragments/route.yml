---
minor_changes:
  - >-
    Reports - for a target several minor versions ahead, the report opens with the route. Each step has the patch release that the package
    source offers to all hosts, or its release of kubespray, and lists what must be repaired before it.
  - >-
    Upgrade - with ``lockstep_through_minors=true``, ``kubeadm_upgrade`` makes one upgrade for each minor version up to the target.
    A run that is resumed keeps the route, and ``lockstep_between_minors`` names a task file to run between the steps.
  - Upgrade - a worker stays cordoned for a shorter time, because its new packages are planned before the drain.
bugfixes:
  - Checks - ``upgrade-path`` no longer proposes a patch release that the package source lacks, and it comes first in the report.
