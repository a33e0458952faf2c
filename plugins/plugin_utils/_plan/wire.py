# SPDX-License-Identifier: GPL-3.0-or-later
"""Write a change set as the request that `module_utils/_change/_apply.py` carries out. It may hold secrets."""

from __future__ import annotations

import base64
from typing import TYPE_CHECKING, cast

from .._fixes.change_set import ChangeSet
from .restarts import describe_node, describe_restarts, needs_daemon_reload, objections, unit_of

if TYPE_CHECKING:
    from ...module_utils._common._protocol import ApplyRequest, FileEdit, ImageStep, Kind, PackageChange


def to_request(change_set: ChangeSet, run_id: str, kind: Kind = "repair") -> ApplyRequest | None:
    """None if there is nothing to do. The caller sets "drained" after a drain."""
    if change_set.empty:
        return None
    node = change_set.node
    services = describe_restarts(change_set) if node.live else []
    return {
        "kind": kind,
        "run": run_id,
        "root": change_set.before.options.root,
        "changes": change_set.changes,
        "files": _files(change_set),
        "services": services,
        "unsafe": "; ".join(objections(change_set, services).values()),
        "own_node": describe_node(change_set) if services else None,
        "daemon_reload": node.live and needs_daemon_reload(change_set, services),
        "images": cast("list[ImageStep]", change_set.image_steps),
        "api_edits": [
            {"kubeconfig": edit.kubeconfig, "path": edit.path, "key": list(edit.key), "old": edit.old, "new": edit.new}
            for edit in change_set.api_edits
        ],
        "packages": cast("PackageChange | None", change_set.package_change),
        "drained": False,
        "endpoint": node.runtime.endpoint if node.live and node.runtime else None,
        "kubelet": node.kubelet.binary if node.live and node.kubelet else None,
    }


def _files(change_set: ChangeSet) -> list[FileEdit]:
    """One edit for each file, though fixes may have reached it by several links."""
    by_file: dict[str, list[str]] = {}
    for path, content in change_set.edits.items():
        entry = change_set.original.files.get(path)
        by_file.setdefault(entry.path if content is None and entry.link else entry.real, []).append(path)
    return [edit for paths in by_file.values() if (edit := _edit(change_set, paths))]


def _edit(change_set: ChangeSet, paths: list[str]) -> FileEdit | None:
    entry, content = change_set.original.files.get(paths[-1]), change_set.edits[paths[-1]]
    if content == (None if entry.kind == "missing" else entry.data):
        return None  # a later fix undid an earlier one's edit
    services = {service for path in paths for service in change_set.loaded_by.get(path, ())}
    return {
        "path": entry.path,
        # Where a listing showed that it is missing, its links were never followed.
        "read_as": [entry.kind, None if entry.kind == "missing" else entry.real, entry.sha256],
        "content": None if content is None else base64.b64encode(content).decode("ascii"),
        "units": sorted({unit_of(change_set.node, service) for service in services}),
    }
