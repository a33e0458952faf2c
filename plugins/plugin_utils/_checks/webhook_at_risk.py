# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `webhook-at-risk`."""

from __future__ import annotations

from .._base.errors import present
from .._fixes.diagnostic import Diagnostic
from .._model.dry_runs import Webhook
from .._model.fleet import Cluster
from .._policy.drains import drained
from ._api import answers, no_answer, some
from ._refusals import blocked_by
from ._registry import Verdicts, check
from .admission_refused import admission_refused
from .drain_blocked import drain_blocked


@check("webhook-at-risk", severities=("warning", "unknown"), scope="cluster")
def webhook_at_risk(cluster: Cluster) -> Verdicts:
    """A webhook that fails closed has all its backends on one Node that will be drained, or has none.

    While no backend runs, the API server refuses all that the webhook covers. Evicted pods are then not replaced, and
    that includes the webhook's own, unless a selector exempts them.

    Fix: run a second replica on another Node, or set `failurePolicy: Ignore` for the upgrade.

    Quiet: no Node will be drained; the webhook covers neither new pods, evictions nor Nodes, or selects nothing; it is
    called by URL; its backend is a DaemonSet or a static pod; or another check blocks on it already.
    """
    hosts = drained(cluster)
    if not hosts:
        return
    webhooks = answers(cluster).webhooks
    if webhooks is None:
        yield no_answer(cluster, "webhooks", "the webhooks")
        return
    reported = blocked_by(admission_refused, cluster) | blocked_by(drain_blocked, cluster) if webhooks else set()
    by_cause: dict[tuple[str, str, str | None], list[Webhook]] = {}
    for hook in webhooks:
        if hook.object not in reported and (hook.node is None or hook.node in hosts):
            by_cause.setdefault((hook.object, hook.service, hook.node), []).append(hook)
    for (holder, service, node), alike in by_cause.items():
        risk = f"the drain of {node} takes away every backend of" if node else "no backend is ready behind"
        remedy = "Run a second replica on another Node" if node else "Repair or delete the webhook"
        yield Diagnostic(
            "warning",
            f"{holder} fails closed, and {risk} its Service {service}",
            f"{remedy}, or set failurePolicy to Ignore for the upgrade.",
            found=some([hook.name for hook in alike]),
            hosts=((hosts[node] if node else present(cluster.admin)).name,),
            object=holder,
        )
