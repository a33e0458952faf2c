# SPDX-License-Identifier: GPL-3.0-or-later
"""Turn one host's findings into a change set."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from .._base.errors import CannotRepair, present
from .._fixes.change_set import ChangeSet
from .._fixes.diagnostic import Fix, Service
from .._judge.judge import Finding, judge_host
from .._model.evidence import Evidence
from .._model.fleet import Host
from .._model.node import Node
from .._read.node import read_node
from .guards import check_drain, unsafe_restarts
from .selection import is_selected

_MAX_FIXES = 200


@dataclass
class HostPlan:
    change_set: ChangeSet
    fixes: list[Fix] = field(default_factory=list)  # those that the change set carries out
    refusals: dict[tuple[str, str], None] = field(default_factory=dict)  # check and reason, in order
    remaining: list[Finding] = field(default_factory=list)  # what the change set leaves unrepaired


def new_change_set(host: Host, evidence: Evidence, registry_auth: dict[str, str] | None = None) -> ChangeSet:
    def interpret(edited: Evidence) -> Node:
        node = read_node(host.name, edited, host.options)
        return replace(node, role=host.node.role, kubespray=host.node.kubespray)

    return ChangeSet(host, evidence, interpret, host, registry_auth=registry_auth)


def plan_host(empty: ChangeSet, findings: Sequence[Finding], role: str | None = None) -> HostPlan:
    """Plan the repairs of a host's selected findings, and of the findings that those repairs uncover."""
    of_cluster = [seen for seen in findings if seen.check.scope == "cluster"]
    forbidden: dict[Service, str] = {}
    while True:
        plan = _repair(empty, of_cluster, lambda seen: is_selected(seen, role), forbidden)
        unsafe = unsafe_restarts(plan.change_set, plan.remaining)
        if not unsafe.keys() - forbidden.keys():
            return plan
        forbidden.update(unsafe)


def plan_fixes(empty: ChangeSet, fixes: Sequence[Fix]) -> HostPlan:
    """Plan exactly these fixes, for a module, which drains nothing. One that cannot be made raises CannotRepair."""
    plan = HostPlan(empty.copy(), list(fixes))
    for fix in fixes:
        fix.apply(plan.change_set)
    plan.remaining = judge_host(plan.change_set.host)
    reasons = list(unsafe_restarts(plan.change_set, plan.remaining).values())
    if plan.change_set.needs_drain:
        reasons.append("the node must be drained for this: run reconcile with -e lockstep_drain=true")
    plan.refusals = dict.fromkeys(("", reason) for reason in reasons)
    return plan


def _repair(
    empty: ChangeSet,
    of_cluster: Sequence[Finding],
    selected: Callable[[Finding], bool],
    forbidden: dict[Service, str],
) -> HostPlan:
    plan = HostPlan(empty)
    tried: list[Fix] = []
    found = judge_host(empty.host)
    for _ in range(_MAX_FIXES):
        waiting = [seen for seen in (*of_cluster, *found) if selected(seen) and seen.diagnostic.fix not in tried]
        if not waiting:
            break
        seen = min(waiting, key=lambda one: present(one.check.repair).order)
        fix = present(seen.diagnostic.fix)
        tried.append(fix)
        try:
            plan.change_set = _attempt(plan.change_set, fix, forbidden)
        except CannotRepair as refusal:
            plan.refusals[seen.check.id, str(refusal)] = None
        else:
            plan.fixes.append(fix)
            found = judge_host(plan.change_set.host)
    plan.remaining = [seen for seen in (*of_cluster, *found) if seen.diagnostic.fix not in plan.fixes]
    # A later fix may have cleared the finding whose own fix was refused.
    left = {seen.check.id for seen in plan.remaining}
    plan.refusals = {refusal: None for refusal in plan.refusals if refusal[0] in left}
    return plan


def _attempt(change_set: ChangeSet, fix: Fix, forbidden: dict[Service, str]) -> ChangeSet:
    attempt = change_set.copy()
    fix.apply(attempt)
    for service in sorted(attempt.restarts & forbidden.keys()):
        raise CannotRepair(forbidden[service])
    check_drain(attempt)
    return attempt
