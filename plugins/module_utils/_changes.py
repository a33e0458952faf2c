# SPDX-License-Identifier: GPL-3.0-or-later
"""Every operation that changes a node or its cluster."""

from typing import TYPE_CHECKING, Any, Callable, Dict

from ._change import _apply, _drain, _package_fetch, _rollback
from ._cluster import _lease
from ._common._types import Json
from ._upgrading import _node_pods, _route, _upgrade

if TYPE_CHECKING:
    from ._common._protocol import ApplyRequest, Operation, Reply


def _prepare(request: "ApplyRequest") -> "Reply":
    """All that can make a transaction fail and needs no drained node: the downloads, and then its dry run."""
    fetched = _package_fetch.fetch(request)
    return _apply.apply({**request, "check": True, "drained": True}) if fetched["outcome"] == "unchanged" else fetched


_OPERATIONS: Dict["Operation", Callable[[Any], object]] = {
    "apply": _apply.apply,
    "prepare": _prepare,
    "lock": _lease.lock,
    "unlock": _lease.unlock,
    "last_run": _rollback.last_run,
    "undo": _rollback.undo,
    "drain": _drain.drain,
    "uncordon": _drain.uncordon,
    "upgrade_route": _route.store,
    "note_pods": _node_pods.note,
    "verify_pods": _node_pods.verify,
    "etcd_snapshot": _upgrade.etcd_snapshot,
    "upgrade_progress": _upgrade.progress,
    "upgrade_note": _upgrade.note,
    "upgrade_kubeadm": _upgrade.kubeadm,
}


def change(request: Json) -> object:
    return _OPERATIONS[request["operation"]](request)
