breaking_changes:
  - >-
    ``rollback`` undoes one run, the last that left a change on any host of the play, and no longer each host's own
    last run. To undo an older run on hosts that the last one did not change, name just those hosts with ``--limit``.
  - >-
    A package change keeps its package lists in ``/var/cache/lockstep/packages`` and no longer refreshes the node's own.
    Run ``apt-get update`` before you install from the new source by hand.
  - >-
    A cordon is lifted only after the kubelet has renewed its Lease. If ``lockstep_kubeconfig`` names credentials of your
    own, allow them to get Leases in ``kube-node-lease``.
bugfixes:
  - The wait for the package manager's lock, the check for free space and all downloads come before the drain.
  - A dpkg or rpm that is at work is waited for, and is no longer reported as an unfinished installation.
  - >-
    Pruning the journal no longer deletes the only copy of a file that a repair removed, or of a file's content from
    before its first repair. They are kept in ``/var/lib/lockstep/originals``.
  - When ``ansible-playbook`` is interrupted or killed during a drain, the drain stops and lifts the cordon that it set.
  - A drain that is blocked no longer lifts the cordon of a node that an earlier run left half-way.
  - A drain that kubectl refuses names ``lockstep_drain_options``, and no longer says "cannot delete" twice.
  - A failure of dnf is reported with its reason, and not with a warning about a plugin.
  - With dnf 5, a version lock is moved also where the repository excludes the package.
