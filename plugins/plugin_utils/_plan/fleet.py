# SPDX-License-Identifier: GPL-3.0-or-later
"""The repairs of all hosts, and what they will leave."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from .._judge.judge import Judgement, Observation
from .._model.fleet import Host
from .draft import Draft
from .planner import HostPlan, new_draft, plan_host
from .selection import is_selected


@dataclass(frozen=True)
class FleetPlan:
    plans: dict[Host, HostPlan]
    observations: list[Observation]

    @property
    def cleared(self) -> dict[str, set[str]]:
        """The checks that the plans clear, by host. One host's fix clears a cluster's issue for all."""
        left = {
            host.name: {seen.check.id for seen in plan.remaining if seen.counts and seen.issue.severity != "info"}
            for host, plan in self.plans.items()
        }
        planned = (seen for seen in self.observations if seen.host.name in left and seen.carries_fix)
        gone = {id(seen.issue) for seen in planned if seen.check.id not in left[seen.host.name]}
        cleared: dict[str, set[str]] = {}
        for seen in self.observations:
            if id(seen.issue) in gone:
                cleared.setdefault(seen.host.name, set()).add(seen.check.id)
        return cleared

    @property
    def leave_a_blocker(self) -> bool:
        """Whether the fleet would still not be ready, as far as can be told beforehand."""
        cleared = self.cleared
        # A Node that is not Ready may owe that to what is being repaired.
        restarting = {host.name for host, plan in self.plans.items() if plan.draft.restarts}
        old = (
            seen
            for seen in self.observations
            if seen.check.id not in cleared.get(seen.host.name, ())
            and not (seen.check.id == "cluster-unhealthy" and seen.host.name in restarting)
        )
        return any(seen.counts and seen.issue.severity in ("blocker", "unknown") for seen in old)

    def without_changes(self) -> FleetPlan:
        plans = {
            host: HostPlan(new_draft(host, plan.draft.original), plan.refusals, self._of(host))
            for host, plan in self.plans.items()
        }
        return replace(self, plans=plans)

    def _of(self, host: Host) -> list[Observation]:
        return [seen for seen in self.observations if seen.host is host]


def plan_fleet(judgement: Judgement, empty_draft: Callable[[Host], Draft], role: str | None = None) -> FleetPlan:
    by_host: dict[Host, list[Observation]] = {}
    for seen in judgement.observations:
        by_host.setdefault(seen.host, []).append(seen)
    plans = {
        host: plan_host(empty_draft(host), by_host[host], role)
        for host in judgement.fleet.judged
        if any(is_selected(seen, role) for seen in by_host.get(host, ()))
    }
    return FleetPlan(plans, judgement.observations)
