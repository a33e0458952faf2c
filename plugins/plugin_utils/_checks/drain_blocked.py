# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `drain-blocked`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ...module_utils._cluster._drain_rules import RULES, allows, describe
from .._fixes.diagnostic import Diagnostic, Severity
from .._model.dry_runs import Obstacle
from .._model.fleet import Cluster, Host
from .._model.kubeadm import Budget
from .._policy import drains
from ._api import NOT_ASKED, answers, no_answer, some, unanswered
from ._refusals import blocked_by, without_needless_unknowns
from ._registry import Verdicts, check
from .admission_refused import admission_refused

_RELAX = "Add a replica, repair the pods that are not ready, or relax the budget"
_REMEDIES = {
    "no-controller": "Delete the pod or give it a controller, as nothing would create it again",
    "no-daemon-set": "Delete the pod",
    "local-data": "Save what the volume holds, as an eviction deletes it",
    "terminating": "See why with `kubectl describe pod`, and remove a finalizer whose controller is gone",
    "budget": _RELAX,
    "two-budgets": "Narrow the selectors, so that one budget selects each pod",
    "no-replacement": "Let the pods run on another Node, or relax the budget",
    "refused": "Repair it, or exempt evictions from it",
    "postponed": "Verify that its operator moves these pods when they are evicted",
    "unanswered": "Audit again, with an administrator's kubeconfig",
}


@check("drain-blocked", severities=("blocker", "warning", "unknown"), scope="cluster")
def drain_blocked(cluster: Cluster) -> Verdicts:
    """The drain of a Node would fail, or wait until it times out.

    An upgrade drains each Node, and stops half done at the first that it cannot drain. kubectl refuses a pod with no
    controller or with local data, and waits for one that is stuck terminating. The API server refuses an eviction under
    a closed disruption budget, under two budgets, or at a webhook's word.

    Fix: repair the object that the finding names, or allow it with the option that the finding gives.

    Quiet: there is no target, the Node will not be drained, or the drain's options allow it. Those are
    `lockstep_drain_options`, or kubespray's own flags and its `drain_*` variables.
    """
    hosts, asked = drains.drained(cluster), answers(cluster).drains
    if not hosts:
        return
    if cluster.api and (cluster.api.budgets is not None or "budgets" in cluster.api.denied):
        yield from _from_saved_budgets(cluster, cluster.api.budgets)
        return
    if asked is None:
        yield no_answer(cluster, "drains", "the drains")
        return
    known = {node for node, selector in drains.selectors(cluster).items() if asked.selectors.get(node) == selector}
    if known != hosts.keys():
        yield NOT_ASKED
    reported = blocked_by(admission_refused, cluster)
    obstacles = [one for one in asked.obstacles if one.node in known and one.object not in reported]
    yield from without_needless_unknowns("drain-blocked", cluster, _diagnostics(obstacles, hosts))


def _diagnostics(obstacles: list[Obstacle], hosts: dict[str, Host]) -> Iterator[Diagnostic]:
    merged: dict[Diagnostic, list[Obstacle]] = {}
    for one in obstacles:
        host = hosts[one.node]
        if severity := _severity(one, host):
            summary = describe(one.cause, one.object, one.detail)
            merged.setdefault(Diagnostic(severity, summary, _remedy(one, host), object=one.object), []).append(one)
    for diagnostic, alike in merged.items():
        nodes = sorted({one.node for one in alike})
        yield replace(
            diagnostic,
            summary=f"{some(nodes, 3)} {'cannot' if diagnostic.severity == 'blocker' else 'may not'} be drained: "
            + diagnostic.summary,
            found=some([f"{pod} on {one.node}" for one in alike for pod in one.pods]),
            hosts=tuple(hosts[node].name for node in nodes),
        )


def _severity(obstacle: Obstacle, host: Host) -> Severity | None:
    drain = host.node.kubespray.drain if host.node.kubespray else None
    nodes = (host.cluster.api and host.cluster.api.nodes) or []
    if allows(drains.options(host), obstacle.cause):
        return None
    if obstacle.cause == "terminating" and not drain and any(n.name == obstacle.node and not n.ready for n in nodes):
        return None  # our drain does not wait for a kubelet that is gone
    if obstacle.cause == "postponed" or (drain and not drain.must_succeed):
        return "warning"
    if obstacle.cause == "budget" and any(node.left_cordoned and node.name != obstacle.node for node in nodes):
        return "warning"  # the missing pod may only wait for the cordon that the interrupted run will lift
    return "unknown" if obstacle.cause == "unanswered" else "blocker"


def _remedy(obstacle: Obstacle, host: Host) -> str:
    remedy, flag = _REMEDIES[obstacle.cause], RULES[obstacle.cause].flag
    if obstacle.cause == "unanswered":
        return f"{remedy}."
    if not host.node.kubespray:
        return f"{remedy}. To drain regardless, add {flag} to lockstep_drain_options."
    how = "set drain_fallback_enabled" if flag == "--disable-eviction" else "leave it out with drain_pod_selector"
    return f"{remedy}. To drain regardless, {how} in the inventory."


def _from_saved_budgets(cluster: Cluster, budgets: list[Budget] | None) -> Verdicts:
    """A report of 0.1.1 has only the budgets that allowed no eviction, and not where their pods ran."""
    if budgets is None:
        yield unanswered(cluster, "the disruption budgets")
    elif closed := [budget for budget in budgets if _keeps_a_pod(budget)]:
        names = [budget.name for budget in closed]
        yield Diagnostic(
            "warning",
            f"no eviction is allowed by the disruption budget{'s' if names[1:] else ''} {some(names, 3)}",
            f"{_RELAX}. `kubectl get pdb -A` lists them.",
            found=some([f"{one.name} ({one.healthy} healthy, {one.needed} needed)" for one in closed], 20),
            hosts=(cluster.admin.name,) if cluster.admin else (),
        )


def _keeps_a_pod(budget: Budget) -> bool:
    if budget.healthy:
        return True
    return budget.pods > 0 and budget.needed > 0 and budget.unhealthy_policy != "AlwaysAllow"
