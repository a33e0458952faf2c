---
breaking_changes:
  - A variable whose name is a near miss of one of the collection's, such as ``lockstep_target_verison`` or
    ``lockstep_target``, stops the run. Correct its name, or rename it if it is your own.
  - A Node whose host was not read now counts for ``kubelet-too-old`` and ``kubelet-too-new``. Upgrade its kubelet, delete
    the Node if it is gone, or waive the check with the Node's name in ``hosts``.
  - A target is unknown, and no longer ready, where nothing tells the cluster's version, as with trees of workers alone, or
    with ``--limit`` to hosts that have not joined. Include a control-plane host in the run. Live workers that have joined
    ask the API server, so batches of them need no change.
  - In a waiver, ``worker-[10:13]`` is a range as in an inventory, and a name that is both a host's and a group's means the
    host. Empty ``hosts`` are an error, and so are patterns with ``!``, ``&`` or ``~`` and ranges such as ``[10-13]``. Name
    the hosts, or leave ``hosts`` out to waive the check everywhere.
  - A finding of the whole cluster that is waived for only some of its hosts is not repaired. Remove the waiver to have it
    repaired.
  - The new blocker ``node-name-duplicate`` reports two different hosts with a certificate for one Node. Reset the one that
    is not meant to be that Node.
bugfixes:
  - A host that the inventory lists under two names is judged, repaired and upgraded once. A note in the report says under
    which name.
  - A saved report with a fact that this release does not know is refused. The fact was dropped, which could turn the
    verdict to ready.
  - The roles accept ``lockstep_versions`` and ``lockstep_registry_auth`` as YAML in a string, as the playbooks do.
