# SPDX-License-Identifier: GPL-3.0-or-later
"""Refuse a repair that would set off something else."""

from __future__ import annotations

from collections.abc import Sequence

from .. import _version
from .._errors import CannotRepair
from .._judge.judge import Observation
from .._model.issue import Service
from .draft import Draft


def unsafe_restarts(draft: Draft, remaining: Sequence[Observation]) -> dict[Service, str]:
    """The reason for each planned restart that must not happen. On a tree nothing restarts."""
    node = draft.before.node
    if not node.live:
        return {}
    in_kubelet = node.runtime is not None and node.runtime.unit == "kubelet"  # dockershim
    unsafe: dict[Service, str] = {}
    for service in draft.restarts:
        if reason := _danger(draft, remaining, "kubelet" if in_kubelet else service):
            unsafe[service] = reason
    return unsafe


def _danger(draft: Draft, remaining: Sequence[Observation], service: Service) -> str | None:
    node = draft.before.node
    name = node.runtime.name if service == "runtime" and node.runtime else "the kubelet"
    if service == "kubelet" and not node.kubeadm.joined and node.role != "etcd":
        return None  # it serves nothing yet
    # A waiver silences a finding; the service would trip over it all the same.
    for seen in remaining:
        if seen.issue.trips == service and seen.issue.severity in ("blocker", "unknown"):
            return f"restarting {name} would set off {seen.check.id}: {seen.issue.summary}"
    pending = node.runtime.pending if service == "runtime" and node.runtime else None
    if service == "kubelet" and node.kubelet:
        running = _version.parse(node.kubelet.running.version) if node.kubelet.running else None
        next_up = draft.host.kubelet_version
        if running and next_up and running.series != next_up.series and not draft.needs_drain:
            return f"restarting the kubelet would move it from {running} to {next_up} with no drain"
        pending = None if node.kubelet.pending_kind == "kubeadm" else node.kubelet.pending
    if pending and service not in draft.takes_pending:
        return f"restarting {name} would put somebody's edit into effect: {pending.message}"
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
