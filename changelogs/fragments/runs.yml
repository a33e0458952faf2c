---
breaking_changes:
  - "``reconcile`` and ``rollback`` are no longer tagged ``always``, so the ``--tags`` of another play do not start them.
    To run them under ``--tags``, add ``lockstep_repair`` or ``lockstep_rollback``."
  - "A repair that is refused fails ``reconcile``. Remove the cause, waive the finding, or leave it out with
    ``lockstep_fix``. With ``lockstep_fail_on=never`` the refusal is only reported."
  - "A second run that would change the same cluster is refused. Start such jobs one after the other. A
    ``lockstep_kubeconfig`` of your own should be allowed to manage the Lease ``kube-system/lockstep``."
  - "When a run fails, the hosts at fault fail in Ansible's recap, and no longer the inventory's first host. A ``rescue``
    that expects the first host should read ``lockstep_report.hosts_at_fault``."
  - "``rollback`` changes nothing while a host of the play cannot be read. Leave that host out with ``--limit``."
  - "``lockstep_drain_options`` and ``lockstep_drain_timeout`` are those of the host that is drained. If you set them only
    for the inventory's first host, move them to a group of all nodes."
minor_changes:
  - The modules that change a node have the option ``fail_on_refusal``.
  - The tags ``lockstep_repair``, ``lockstep_control_plane`` and ``lockstep_kubelet`` select the parts of an upgrade.
  - The roles honour ``no_log``, and give AWX ``lockstep_verdict`` and ``lockstep_counts`` as statistics.
bugfixes:
  - Check mode and the upgrade's gate see the faults that a repair would uncover.
  - A repair can read the files that it brings into effect, such as those of ``--config-dir``.
  - The options of ``fleet_audit`` win over the inventory, and its waivers may name groups.
  - A module no longer goes on with an interrupted repair that needs a drained node.
  - A run that failed or was interrupted leaves a report that says so, and never an earlier ``ready``.
security_fixes:
  - A killed run no longer leaves the registry password or the files of nodes readable on the controller.
