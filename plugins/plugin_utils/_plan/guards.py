# SPDX-License-Identifier: GPL-3.0-or-later
"""Refuse a repair whose restart or drain would be unsafe."""

from __future__ import annotations

from collections.abc import Sequence

from ...module_utils._change._guards import way_on
from .._base import version
from .._base.errors import CannotRepair
from .._fixes.change_set import ChangeSet
from .._fixes.diagnostic import Service
from .._judge.judge import Finding
from .._policy.kubelet_steps import is_standalone
from .restarts import describe_restarts, objections, unit_of


def unsafe_restarts(change_set: ChangeSet, remaining: Sequence[Finding]) -> dict[Service, str]:
    """The reason for each planned restart that must not happen. Nothing restarts under lockstep_root."""
    node = change_set.before.node
    if not node.live:
        return {}
    in_kubelet = node.runtime is not None and node.runtime.unit == "kubelet"  # dockershim
    unsafe: dict[Service, str] = {}
    pending = objections(change_set, describe_restarts(change_set))
    for service in change_set.restarts:
        danger = _danger(change_set, remaining, "kubelet" if in_kubelet else service)
        if reason := danger or pending.get(unit_of(change_set.node, service)):
            unsafe[service] = reason
    return unsafe


def _danger(change_set: ChangeSet, remaining: Sequence[Finding], service: Service) -> str | None:
    node = change_set.before.node
    name = node.runtime.name if service == "runtime" and node.runtime else "the kubelet"
    if service == "kubelet" and not node.kubeadm.joined and not is_standalone(node):
        return None  # it serves nothing yet
    # A waiver silences a finding; the service would still fail on it.
    for seen in remaining:
        if seen.diagnostic.blocks_restart_of == service and seen.diagnostic.severity in ("blocker", "unknown"):
            return f"restarting {name} would trigger {seen.check.id}: {seen.diagnostic.summary}"
    if service == "kubelet" and node.kubelet:
        running = version.parse(node.kubelet.running.version) if node.kubelet.running else None
        next_up = change_set.host.kubelet_version
        if running and next_up and running.minor_version != next_up.minor_version and not change_set.needs_drain:
            return f"restarting the kubelet would move it from {running} to {next_up} with no drain"
    runtime = node.runtime
    if service == "runtime" and runtime and runtime.pending and service not in change_set.takes_pending:
        source = runtime.pending.source
        named = f" ({source})" if source and source.line else ""
        return way_on(runtime.pending_unit or runtime.unit, runtime.pending.message + named)
    return None


def check_drain(change_set: ChangeSet) -> None:
    if not change_set.needs_drain:
        return
    if not change_set.before.options.drain:
        raise CannotRepair("this repair drains the node: allow that with -e lockstep_drain=true")
    if change_set.before.cluster.admin is None:
        raise CannotRepair(
            "this repair drains the node, and no host of this run may do that: "
            "include a control-plane host whose API server answers, or set lockstep_kubeconfig"
        )
