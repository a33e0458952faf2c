# SPDX-License-Identifier: GPL-3.0-or-later
"""One webhook can refuse kubeadm's writes and evictions, and have no backend. Only the first such check reports it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from .._fixes.diagnostic import Diagnostic
from .._model.fleet import Cluster
from .._policy.waivers import waiver_for
from ._etcd_members import alarms
from ._registry import Check


def blocked_by(check: Check, cluster: Cluster) -> set[str | None]:
    """The objects of a check's blockers that no waiver covers."""
    found = (one for one in check.run(cluster) if isinstance(one, Diagnostic))
    return {one.object for one in found if one.object and _blocks(check.id, cluster, one)}


def without_needless_unknowns(check_id: str, cluster: Cluster, found: Iterable[Diagnostic]) -> Iterator[Diagnostic]:
    """A webhook that hangs is a blocker, and also uses up the time for the other dry runs. So is an alarm."""
    diagnostics = list(found)
    blocked = alarms(cluster) or any(_blocks(check_id, cluster, one) for one in diagnostics)
    return (one for one in diagnostics if not (blocked and one.severity == "unknown"))


def _blocks(check_id: str, cluster: Cluster, diagnostic: Diagnostic) -> bool:
    hosts = (host for host in cluster.hosts if host.name in diagnostic.hosts)
    return diagnostic.severity == "blocker" and not all(
        waiver_for(check_id, host, api_object=diagnostic.object) for host in hosts
    )
