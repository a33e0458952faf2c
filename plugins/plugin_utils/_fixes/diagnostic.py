# SPDX-License-Identifier: GPL-3.0-or-later
"""What a check yields: a Diagnostic, which may have a Fix, or a Skip."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, Protocol

from .._model.base import Source

if TYPE_CHECKING:
    from .change_set import ChangeSet

Severity = Literal["blocker", "warning", "unknown", "info"]
Service = Literal["kubelet", "runtime"]


class Fix(Protocol):
    """A goal, as a frozen dataclass. Applied to a change set that already meets it, it adds nothing."""

    def apply(self, change_set: ChangeSet) -> None:
        """Add the changes to the change set, or raise CannotRepair."""


@dataclass(frozen=True)
class InventoryEdit:
    """Replace `old` with `new` on one line of an inventory file. `new` None deletes the line."""

    source: Source
    old: str
    new: str | None
    adds: bool = False  # the variable `old` is not set yet, and goes at the end of the file


@dataclass(frozen=True)
class Diagnostic:
    """One fault. Hosts whose diagnostics are the same share one finding, so the summary names no host."""

    severity: Severity
    summary: str
    remedy: str
    found: str | None = None
    expected: str | None = None
    source: Source | None = None
    fix: Fix | None = None
    blocks_restart_of: Service | None = None  # the fault would take effect if this service were restarted today
    opt_in: bool = False  # it is not reported, and is repaired only by a role used alone or by lockstep_fix
    hosts: tuple[str, ...] = ()  # of a cluster check; empty is all. The first host carries out the fix.
    nodes: tuple[str, ...] = ()  # Nodes that were not read, if the fault is theirs and not this host's
    inventory_edit: InventoryEdit | None = None
    subject: str | None = None  # which flag, gate or other part of the check this is about, for code to read
    restart_may_cure: bool = False  # this host's Node is not Ready, and the repair of a blocker there may help
    object: str | None = None  # the API object at fault, as `Pod shop/cache`, which a waiver can name
    confirmed: str | None = None  # the words with which one of the target's programs refused the same thing


@dataclass(frozen=True)
class Skip:
    """The user's own settings left this check, or a part of it, out."""

    reason: str


ON_A_TREE = Skip("lockstep_root is set")
