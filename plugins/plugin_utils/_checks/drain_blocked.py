# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `drain-blocked`."""

from __future__ import annotations

from .._fixes.diagnostic import Diagnostic
from .._model.fleet import Cluster
from .._model.kubeadm import Budget
from .._policy.fleet import joined_hosts
from ._api import some, unanswered
from ._registry import Verdicts, check


@check("drain-blocked", severities=("warning", "unknown"), scope="cluster")
def drain_blocked(cluster: Cluster) -> Verdicts:
    """A PodDisruptionBudget allows no eviction.

    An upgrade drains each node. The drain of a node with such a pod waits until it times out, and leaves the node
    cordoned.

    Fix: add a replica, repair the pods that are not ready, or relax the budget for the upgrade.

    Quiet: there is no target, or the budget covers no pod that it would keep.
    """
    if cluster.target is None or not joined_hosts(cluster):
        return
    if cluster.api is None or cluster.api.budgets is None:
        yield unanswered(cluster, "the disruption budgets")
        return
    closed = [budget for budget in cluster.api.budgets if _keeps_a_pod(budget)]
    if closed:
        names = [budget.name for budget in closed]
        yield Diagnostic(
            "warning",
            f"no eviction is allowed by the disruption budget{'s' if names[1:] else ''} {some(names, 3)}",
            "Add a replica, repair the pods that are not ready, or relax the budget. `kubectl get pdb -A` lists them.",
            found=some([f"{one.name} ({one.healthy} healthy, {one.needed} needed)" for one in closed], 20),
            hosts=(cluster.admin.name,) if cluster.admin else (),
        )


def _keeps_a_pod(budget: Budget) -> bool:
    if budget.healthy:
        return True
    return budget.pods > 0 and budget.needed > 0 and budget.unhealthy_policy != "AlwaysAllow"
