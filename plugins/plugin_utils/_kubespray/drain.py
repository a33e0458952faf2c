# SPDX-License-Identifier: GPL-3.0-or-later
"""How kubespray's role upgrade/pre-upgrade drains a host."""

from __future__ import annotations

from .._model.kubespray import Drain
from .scope import Scope


def read_drain(scope: Scope) -> Drain:
    def is_on(name: str, default: bool) -> bool:
        """The role has no `| bool`, so to it the string of `-e NAME=false` is true."""
        return bool(scope.value(name)) if scope.is_set(name) else default

    options = ["--force", "--delete-emptydir-data", f"--pod-selector={scope.value('drain_pod_selector') or ''}"]
    return Drain(
        options=options + ["--disable-eviction"] * is_on("drain_fallback_enabled", False),
        enabled=is_on("drain_nodes", True),
        always=is_on("upgrade_node_always_cordon", False),
        must_succeed=is_on("upgrade_node_fail_if_drain_fails", True),
    )
