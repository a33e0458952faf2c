# SPDX-License-Identifier: GPL-3.0-or-later
"""Whether a host's journal holds a transaction that was never closed."""

from __future__ import annotations

from typing import Any

from ...module_utils._host import _journal
from .._model.base import Problem, Source
from .._model.evidence import Evidence

_STAGES = {
    _journal.STAGING: "before it changed anything",
    _journal.APPLYING: "while it was changing this host",
    _journal.RESTORING: "before it had restored this host",
}


def read_interrupted(evidence: Evidence) -> Problem | None:
    found = open_transaction(evidence)
    if "error" in found:
        return Problem(f"{_journal.DIRECTORY} cannot be read", Source(_journal.DIRECTORY), certain=False)
    if not found:
        return None
    source = Source(_journal.directory_of(found["number"], found["state"]))
    if found.get("running"):
        return Problem("another run of lockstep.k8s is changing this host", source, certain=False)
    return Problem(f"a repair ended {_STAGES[found['state']]}", source)


def open_transaction(evidence: Evidence) -> dict[str, Any]:
    """As `_journal.collect` describes it. Under lockstep_root, the names in the journal's directory suffice."""
    if evidence.live:
        return evidence.ask("journal") or {}
    directory = evidence.files.get(_journal.DIRECTORY)
    if directory.kind == "unreadable":
        return {"error": directory.reason}
    found = [(number, state) for number, state in _journal.parse_names(directory.names) if state in _journal.OPEN]
    return {"number": found[-1][0], "state": found[-1][1]} if found else {}
