# SPDX-License-Identifier: GPL-3.0-or-later
"""Every operation that changes a node or its cluster."""

from typing import Any, Callable, Dict

from . import _drain, _readiness, _rollback, _transaction, _upgrade

Json = Dict[str, Any]


def _apply(request: Json) -> Json:
    reply = _transaction.apply(request)
    restarted = reply["outcome"] == "repaired" and request["services"] and not request.get("check")
    return _readiness.confirm(reply, request["node"]) if restarted and request.get("node") else reply


_OPERATIONS: Dict[str, Callable[[Json], Json]] = {
    "apply": _apply,
    "undo": _rollback.undo,
    "drain": _drain.drain,
    "uncordon": _drain.uncordon,
    "upgrade_progress": _upgrade.progress,
    "upgrade_note": _upgrade.note,
    "upgrade_kubeadm": _upgrade.kubeadm,
}


def change(request: Json) -> Json:
    return _OPERATIONS[request["operation"]](request)
