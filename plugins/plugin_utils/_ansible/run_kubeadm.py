# SPDX-License-Identifier: GPL-3.0-or-later
"""Run kubeadm's step on one host, and verify what it left."""

from __future__ import annotations

from .._model.fleet import Host
from .task import Task


def run(task: Task, host: Host, arguments: list[str]) -> None:
    """`host` is as the audit read it. Raises NodeError."""
    packages = host.node.packages
    request = {
        "operation": "upgrade_kubeadm",
        "kubeconfig": task.options.kubeconfig,
        "target": str(host.wanted.target),
        "command": arguments[1],
        "options": arguments[4:] if arguments[1] == "apply" else arguments[2:],
        "binary": (packages.files.get("kubeadm") if packages else None) or "kubeadm",
        "control_plane": host.node.role == "control_plane",
    }
    task.call("node_change", request)
