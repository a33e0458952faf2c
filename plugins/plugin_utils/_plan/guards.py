# SPDX-License-Identifier: GPL-3.0-or-later
"""Refuse a repair that would set off something else."""

from __future__ import annotations

from collections.abc import Sequence

from ...module_utils._change._guards import way_on
from .._base import version
from .._base.errors import CannotRepair
from .._fixes.draft import Draft
from .._fixes.issue import Service
from .._judge.judge import Observation
from .._policy.kubelet_steps import is_standalone
from .restarts import describe_restarts, objections, unit_of


def unsafe_restarts(draft: Draft, remaining: Sequence[Observation]) -> dict[Service, str]:
    """The reason for each planned restart that must not happen. On a tree nothing restarts."""
    node = draft.before.node
    if not node.live:
        return {}
    in_kubelet = node.runtime is not None and node.runtime.unit == "kubelet"  # dockershim
    unsafe: dict[Service, str] = {}
    pending = objections(draft, describe_restarts(draft))
    for service in draft.restarts:
        danger = _danger(draft, remaining, "kubelet" if in_kubelet else service)
        if reason := danger or pending.get(unit_of(draft.node, service)):
            unsafe[service] = reason
    return unsafe


def _danger(draft: Draft, remaining: Sequence[Observation], service: Service) -> str | None:
    node = draft.before.node
    name = node.runtime.name if service == "runtime" and node.runtime else "the kubelet"
    if service == "kubelet" and not node.kubeadm.joined and not is_standalone(node):
        return None  # it serves nothing yet
    # A waiver silences a finding; the service would trip over it all the same.
    for seen in remaining:
        if seen.issue.trips == service and seen.issue.severity in ("blocker", "unknown"):
            return f"restarting {name} would set off {seen.check.id}: {seen.issue.summary}"
    if service == "kubelet" and node.kubelet:
        running = version.parse(node.kubelet.running.version) if node.kubelet.running else None
        next_up = draft.host.kubelet_version
        if running and next_up and running.series != next_up.series and not draft.needs_drain:
            return f"restarting the kubelet would move it from {running} to {next_up} with no drain"
    runtime = node.runtime
    if service == "runtime" and runtime and runtime.pending and service not in draft.takes_pending:
        where = runtime.pending.source
        named = f" ({where})" if where and where.file not in runtime.pending.message else ""
        return way_on(runtime.pending_unit or runtime.unit, runtime.pending.message + named)
    return None


def check_drain(draft: Draft) -> None:
    if not draft.needs_drain:
        return
    if not draft.before.options.drain:
        raise CannotRepair("this repair drains the node: allow that with -e lockstep_drain=true")
    if draft.before.cluster.admin is None:
        raise CannotRepair(
            "this repair drains the node, and no host of this run may do that: "
            "include a control-plane host whose API server answers, or set lockstep_kubeconfig"
        )
