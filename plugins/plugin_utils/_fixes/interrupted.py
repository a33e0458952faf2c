# SPDX-License-Identifier: GPL-3.0-or-later
"""Recover from an interrupted run. The node's journal holds the plan, so the change set only asks for recovery."""

from __future__ import annotations

from dataclasses import dataclass

from .._read.journal import open_transaction
from .change_set import ChangeSet


@dataclass(frozen=True)
class CloseTransaction:
    def apply(self, change_set: ChangeSet) -> None:
        _recover(change_set, "finish or undo the repair that was cut off")
        if open_transaction(change_set.original).get("drained"):
            change_set.needs_drain = True


@dataclass(frozen=True)
class LiftCordon:
    def apply(self, change_set: ChangeSet) -> None:
        _recover(change_set, "lift the cordon that an earlier run left")
        change_set.needs_drain = True  # a drain ends with the wait for a Ready node, and the uncordon


def _recover(change_set: ChangeSet, change: str) -> None:
    change_set.recovers = True
    if change not in change_set.changes:
        change_set.changes.append(change)
