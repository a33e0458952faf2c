# SPDX-License-Identifier: GPL-3.0-or-later
"""The requests that the controller sends to a node. `module_utils/_common/_protocol.pyi` declares their keys.

`perform` turns an error into an outcome. The other functions raise NodeError or AnsibleConnectionFailure.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, cast, overload

from ansible.errors import AnsibleConnectionFailure

from ...module_utils._common._process import NodeError
from .._base.secrets import mask
from .._base.shapes import Json
from .._base.text import one_line
from .task import Task

if TYPE_CHECKING:
    from ...module_utils._common import _protocol as protocol


OutcomeName = Literal["failed", "restored", "refused", "not-attempted", "repaired", "planned", "unchanged"]


@dataclass(frozen=True)
class Outcome:
    name: OutcomeName
    message: str = ""
    changes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    wait: protocol.DrainWait | None = None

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


@overload
def perform(
    task: Task, operation: Literal["apply", "prepare"], request: protocol.ApplyRequest, check: bool = False
) -> Outcome: ...
@overload
def perform(task: Task, operation: Literal["undo"], request: protocol.UndoRequest, check: bool = False) -> Outcome: ...
@overload
def perform(task: Task, operation: Literal["lock"], request: protocol.LockRequest, check: bool = False) -> Outcome: ...
@overload
def perform(
    task: Task, operation: Literal["unlock"], request: protocol.UnlockRequest, check: bool = False
) -> Outcome: ...
@overload
def perform(
    task: Task, operation: Literal["drain"], request: protocol.DrainRequest, check: bool = False
) -> Outcome: ...
@overload
def perform(
    task: Task, operation: Literal["uncordon"], request: protocol.UncordonRequest, check: bool = False
) -> Outcome: ...
@overload
def perform(
    task: Task, operation: Literal["note_pods", "verify_pods"], request: protocol.PodsRequest, check: bool = False
) -> Outcome: ...
def perform(task: Task, operation: protocol.Operation, request: Mapping[str, Any], check: bool = False) -> Outcome:
    """Run an operation that changes a node or its cluster. With `check`, or in check mode, it only predicts."""
    check = check or task.check_mode
    planned = [shown(change) for change in request.get("changes", ())]
    try:
        reply: protocol.Reply = _change(task, operation, {**request, "check": check})
    except (NodeError, AnsibleConnectionFailure) as error:
        return Outcome("failed", f"{shown(str(error))}. Run it again to finish or undo this step.", planned)
    restarts = [f"{what} {unit}" for unit, what in reply.get("services", {}).items()]
    return Outcome(
        "planned" if check and reply["outcome"] == "repaired" else reply["outcome"],
        shown(reply["message"]),
        list(dict.fromkeys([*(map(shown, reply["changes"]) if reply.get("changes") else planned), *restarts])),
        [shown(warning) for warning in reply.get("warnings", ())],
        reply.get("wait"),
    )


def collect(task: Task, request: protocol.CollectRequest) -> protocol.CollectReply:
    return cast("protocol.CollectReply", task.call("node_query", dict(request)))


def probe(task: Task, request: protocol.ProbeRequest) -> protocol.ProbeReply:
    return cast("protocol.ProbeReply", task.call("node_probe", dict(request)))


def last_run(task: Task, request: protocol.LastRunRequest) -> protocol.LastRun:
    return cast("protocol.LastRun", _change(task, "last_run", request))


def etcd_snapshot(task: Task, request: protocol.SnapshotRequest) -> protocol.SnapshotReply:
    return cast("protocol.SnapshotReply", _change(task, "etcd_snapshot", request))


def upgrade_progress(task: Task, request: protocol.UpgradeRequest) -> protocol.UpgradeProgress:
    return cast("protocol.UpgradeProgress", _change(task, "upgrade_progress", request))


def upgrade_route(task: Task, request: protocol.RouteRequest) -> None:
    _change(task, "upgrade_route", request)


def upgrade_note(task: Task, request: protocol.UpgradeNote) -> None:
    _change(task, "upgrade_note", request)


def upgrade_kubeadm(task: Task, request: protocol.KubeadmRequest) -> protocol.KubeadmReply:
    return cast("protocol.KubeadmReply", _change(task, "upgrade_kubeadm", request))


def _change(task: Task, operation: protocol.Operation, request: Mapping[str, Any]) -> Any:
    return task.call("node_change", {**request, "operation": operation})


def shown(text: str) -> str:
    """Text from a node, fit for a terminal and a report."""
    return one_line(mask(text))
