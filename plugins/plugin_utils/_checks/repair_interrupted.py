# SPDX-License-Identifier: GPL-3.0-or-later
"""The check repair-interrupted."""

from __future__ import annotations

from .._fixes.interrupted import CloseTransaction
from .._judge.registry import Verdicts, check
from .._model.fleet import Host
from .._model.issue import Issue


@check("repair-interrupted", severity="blocker")
def repair_interrupted(host: Host) -> Verdicts:
    """A repair was cut off on this host, or failed and could not be undone.

    The host's files may be half old and half new, and its services may run with neither, so what the other checks
    read there may not be what runs.

    Fix: `reconcile` finishes the repair from the journal in `/var/lib/lockstep`, or goes on undoing it if it had
    failed. `rollback` undoes it.

    Quiet: the repair failed and the host was restored.
    """
    problem = host.node.interrupted
    if problem and problem.certain:
        remedy = "Run reconcile to take it up again, or rollback to undo it."
        yield Issue("blocker", problem.message, remedy, source=problem.source, fix=CloseTransaction())
    elif problem:
        remedy = "Audit again as root, when no other run is at work."
        yield Issue("unknown", problem.message, remedy, source=problem.source)
