---
minor_changes:
  - >-
    audit - When one fault keeps other checks from judging a host, the report lists those checks under ``skipped``
    as "hidden by" the check that reports the fault. They used to look like passes. They do not make a report
    incomplete.
  - >-
    docs - The page of each check lists all of its severities, what repairs it, what hides it, and the kubespray
    variables behind it.
bugfixes:
  - >-
    audit - The commands that ``cri-socket-mismatch`` and ``certificate-expiry`` suggest name the Node, in place of
    ``NAME``.
  - >-
    audit - ``config-drift`` no longer reports a kubelet setting that a flag overrides, or that
    ``cgroup-driver-mismatch`` or ``host-unsupported`` reports already.
