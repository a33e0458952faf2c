# SPDX-License-Identifier: GPL-3.0-or-later
"""Take up a run that was cut off. The node's journal holds the plan, so the draft only has to ask."""

from __future__ import annotations

from dataclasses import dataclass

from .._read.journal import open_transaction
from .draft import Draft


@dataclass(frozen=True)
class CloseTransaction:
    def apply(self, draft: Draft) -> None:
        _recover(draft, "finish or undo the repair that was cut off")
        if open_transaction(draft.original).get("drained"):
            draft.needs_drain = True


@dataclass(frozen=True)
class LiftCordon:
    def apply(self, draft: Draft) -> None:
        _recover(draft, "lift the cordon that an earlier run left")
        draft.needs_drain = True  # a drain ends with the wait for a Ready node, and the uncordon


def _recover(draft: Draft, change: str) -> None:
    draft.recovers = True
    if change not in draft.changes:
        draft.changes.append(change)
