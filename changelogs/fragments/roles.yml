---
breaking_changes:
  - >-
    roles - ``reconcile`` and ``rollback`` are no longer tagged ``always``. To run them under ``--tags``, add
    ``lockstep_repair`` or ``lockstep_rollback``.
  - >-
    roles - A refused repair fails ``reconcile``. Remove the cause, waive the finding, or leave it out with
    ``lockstep_fix``. With ``lockstep_fail_on=never`` it is only reported.
  - >-
    roles - A second run that would change the same cluster is refused. Start such jobs one after the other.
  - >-
    roles - A cordon is lifted only after the kubelet has renewed its Lease, and a run holds a Lease of its own. If you
    set ``lockstep_kubeconfig``, allow its credentials to get Leases in ``kube-node-lease`` and to manage the Lease
    ``kube-system/lockstep``.
  - >-
    roles - The hosts at fault fail in Ansible's recap, and no longer the inventory's first host. A ``rescue`` that
    expects the first host should read ``lockstep_report.hosts_at_fault``.
minor_changes:
  - >-
    roles - The roles honour ``no_log``, and give AWX ``lockstep_verdict`` and ``lockstep_counts`` as statistics.
security_fixes:
  - >-
    roles - A killed run no longer leaves the registry password or the nodes' files readable on the controller.
