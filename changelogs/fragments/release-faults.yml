---
minor_changes:
  - >-
    audit - The new check ``release-fault`` reports known faults of particular releases of kubespray, Kubernetes, the
    runtimes, runc, crun and crictl, with the way out and the public source. It can block a run that passed before.
  - variables - ``lockstep_versions`` also takes ``runc``, ``crun`` and ``crictl``.
