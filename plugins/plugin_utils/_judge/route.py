# SPDX-License-Identifier: GPL-3.0-or-later
"""Judge the steps of a route, by running the checks once more with each step as the target."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from .._checks._registry import Check, all_checks
from .._checks.upgrade_path import upgrade_path
from .._fixes.diagnostic import Diagnostic
from .._model.fleet import Cluster
from .._model.route import Step
from .._policy.fleet import Fleet
from .future import is_same_fault

if TYPE_CHECKING:
    from .judge import Finding, Judgement

    Judge = Callable[[Fleet, Iterable[Check]], Judgement]


def add_steps(judgement: Judgement, judge: Judge) -> None:
    """Give each finding that stops a route the first step that it stops, and add those that only a step shows."""
    for cluster in judgement.fleet.clusters:
        if cluster.steps_ahead:
            others = [seen for seen in judgement.findings if seen.host.cluster is not cluster]
            judgement.findings = others + _with_steps(judgement, cluster, judge)


def _with_steps(judgement: Judgement, cluster: Cluster, judge: Judge) -> list[Finding]:
    by_place: dict[object, list[Finding]] = defaultdict(list)
    for seen in judgement.findings:
        if seen.host.cluster is cluster:
            by_place[_place(seen)].append(seen)
    for step, at_step in zip(cluster.steps_ahead, cluster.at_steps, strict=True):
        checks = [check for check in all_checks().values() if check.later_steps or not at_step.is_later_step]
        if cluster.walks and not at_step.is_later_step:
            judged = judgement  # the first step is the cluster's own target
        else:
            judged = judge(replace(judgement.fleet, clusters=[at_step], others=[]), checks)
            judgement.tracebacks += judged.tracebacks
            for reason, hosts in judged.skipped.items():
                judgement.skipped.setdefault(reason, []).extend(hosts)
        for seen in filter(_stops, judged.findings):
            if seen.host.cluster.name == cluster.name:
                _merge(by_place[_place(seen)], replace(seen, host=cluster.by_name[seen.host.name]), step)
    # What is left was found for the final target alone.
    findings = (seen for same_place in by_place.values() for seen in same_place)
    return [replace(seen, step=seen.step or cluster.route[-1]) if _stops(seen) else seen for seen in findings]


def _merge(known: list[Finding], seen: Finding, step: Step) -> None:
    same = [index for index, other in enumerate(known) if _is_same(other.diagnostic, seen.diagnostic)]
    if stopping := [index for index in same if _stops(known[index]) or known[index].step]:
        for index in stopping:
            known[index] = replace(known[index], step=known[index].step or step)
    # Another release of kubespray makes that step, so what this one would do there says nothing.
    elif seen.check.later_steps or not seen.host.node.kubespray:
        known[:] = [*(other for index, other in enumerate(known) if index not in same), _at(step, seen)]


def _at(step: Step, seen: Finding) -> Finding:
    """A reconcile repairs for the cluster's own target. Only an upgrade that walks the route repairs for this step."""
    diagnostic, repair, allowed = seen.diagnostic, seen.check.repair, seen.host.options.fix
    selected = repair and (not repair.opt_in if allowed is None else seen.check.id in allowed)
    if not (seen.host.cluster.walks and diagnostic.fix and selected and not seen.waiver):
        return replace(seen, step=step, diagnostic=replace(diagnostic, fix=None))
    remedy = f"kubeadm_upgrade repairs this before the step to {step}."
    diagnostic = replace(diagnostic, severity="info", remedy=remedy, fix=None)
    return replace(seen, step=step, diagnostic=diagnostic, later_fix=seen.diagnostic.fix)


def _is_same(one: Diagnostic, other: Diagnostic) -> bool:
    """Each step expects images and packages of its own."""
    return is_same_fault(one, other) and one.expected == other.expected


def _stops(seen: Finding) -> bool:
    return seen.diagnostic.severity in ("blocker", "unknown") and seen.check is not upgrade_path


def _place(seen: Finding) -> object:
    return seen.check.id, seen.host.name, seen.diagnostic.source, seen.diagnostic.object
