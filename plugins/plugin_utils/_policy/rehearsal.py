# SPDX-License-Identifier: GPL-3.0-or-later
"""Whether a host's rehearsal holds for the upgrade that is judged."""

from __future__ import annotations

from .._model.fleet import Host
from .._model.rehearsal import Rehearsal


def rehearsal_of(host: Host) -> Rehearsal | None:
    """One for another target, or of files that have changed since, proves nothing."""
    rehearsal, target = host.node.rehearsal, host.wanted.target
    holds = rehearsal and not rehearsal.outdated and rehearsal.target == (target and str(target))
    return rehearsal if holds else None
