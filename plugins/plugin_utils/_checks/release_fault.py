# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `release-fault`."""

from __future__ import annotations

from .._model.fleet import Host
from ._faults import known_faults
from ._registry import Verdicts, check


@check("release-fault", severities=("blocker", "warning", "unknown"))
def release_fault(host: Host) -> Verdicts:
    """A release of kubespray, Kubernetes, the runtime or a helper program has a known fault that this host would meet.

    The run stops half-way, or pods no longer start. A fault that strikes only on some runs, or that breaks only an
    add-on, is a warning.

    Fix: do what the finding says. It links to the public report or fix, and most faults end with a later patch release.

    Quiet: the host does not meet the fault's condition, or no kubespray checkout is at hand to tell its release. The
    faults are the rows of [one table](../release-faults.md).
    """
    yield from known_faults(host)
