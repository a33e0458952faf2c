# SPDX-License-Identifier: GPL-3.0-or-later
"""Run an operation that changes a node or its cluster, and turn its reply into an outcome."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from ansible.errors import AnsibleConnectionFailure

from ...module_utils._common._process import NodeError
from .._base.secrets import mask
from .._base.text import one_line
from .task import Json, Task

OutcomeName = Literal["failed", "restored", "refused", "not-attempted", "repaired", "planned", "unchanged"]


@dataclass(frozen=True)
class Outcome:
    name: OutcomeName
    message: str = ""
    changes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def succeeded(self) -> bool:
        return self.name in ("repaired", "planned", "unchanged")

    @property
    def went_wrong(self) -> bool:
        """After such an outcome no further host is changed. A refusal has changed nothing, so the others go on."""
        return self.name in ("failed", "restored")

    def as_result(self) -> Json:
        """The result of a task."""
        changed = self.name in ("repaired", "planned", "failed")
        result = {"changed": changed, "outcome": self.name, "msg": self.message, "changes": self.changes}
        return {**result, "warnings": self.warnings} if self.warnings else result


def perform(task: Task, operation: str, request: Json, check: bool = False) -> Outcome:
    """`operation` is one of module_utils/_changes.py. With `check`, or in check mode, it only predicts."""
    check = check or task.check_mode
    planned = [shown(change) for change in request.get("changes", ())]
    try:
        reply = task.call("node_change", {**request, "operation": operation, "check": check})
    except (NodeError, AnsibleConnectionFailure) as error:
        return Outcome("failed", f"{shown(str(error))}. Run it again to finish or undo this step.", planned)
    restarts = [f"{what} {unit}" for unit, what in reply.get("services", {}).items()]
    return Outcome(
        "planned" if check and reply["outcome"] == "repaired" else reply["outcome"],
        shown(reply["message"]),
        list(dict.fromkeys([*(map(shown, reply["changes"]) if reply.get("changes") else planned), *restarts])),
        [shown(warning) for warning in reply.get("warnings", ())],
    )


def shown(text: str) -> str:
    """Text from a node, fit for a terminal and a report."""
    return one_line(mask(text))
