# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `repair-interrupted`."""

from __future__ import annotations

from .._fixes.diagnostic import Diagnostic
from .._fixes.interrupted import CloseTransaction, LiftCordon
from .._model.fleet import Host
from ._registry import Repair, Verdicts, check


@check(
    "repair-interrupted",
    severities=("blocker", "warning", "unknown"),
    repair=Repair(order=0, always=True),  # no other repair can begin until this one has ended
    every_role=True,
)
def repair_interrupted(host: Host) -> Verdicts:
    """A repair was interrupted on this host, or failed and could not be undone.

    The host's files may be half old and half new, and its services may run with neither, so what the other checks
    read there may not be what runs. A cordon that such a run left keeps pods off the node, and is a warning.

    Fix: `reconcile` finishes the repair from the journal in `/var/lib/lockstep`, or goes on undoing it if it had
    failed. `rollback` undoes it. Where the run had drained the node, `reconcile` needs `lockstep_drain` again.

    Quiet: the repair failed and the host was restored, or somebody else cordoned the node.
    """
    problem, api = host.node.interrupted, host.node.kubeadm.api
    if problem and problem.certain:
        remedy = "Run reconcile to resume it, or rollback to undo it."
        yield Diagnostic("blocker", problem.message, remedy, source=problem.source, fix=CloseTransaction())
    elif problem:
        remedy = "Audit again as root, when no other run is in progress."
        yield Diagnostic("unknown", problem.message, remedy, source=problem.source)
    elif api and api.own_node and api.own_node.left_cordoned:
        remedy = "Once the node is healthy, run `kubectl uncordon` on it, or reconcile with -e lockstep_drain=true."
        yield Diagnostic("warning", "a run of lockstep.k8s left the node cordoned", remedy, fix=LiftCordon())
