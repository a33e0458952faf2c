# SPDX-License-Identifier: GPL-3.0-or-later
"""The command line of kubeadm's step on a host."""

from __future__ import annotations

from .._model.fleet import Host


def arguments(host: Host, command: str) -> list[str]:
    """Every argument after `kubeadm`, for the command `apply` or `node`."""
    options = host.options.kubeadm_options or []
    if command == "node":
        return ["upgrade", "node", *options]
    return [
        "upgrade",
        "apply",
        f"v{host.wanted.target}",
        "--yes",
        *options,
        *(host.options.kubeadm_apply_options or []),
    ]
