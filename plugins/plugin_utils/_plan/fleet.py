# SPDX-License-Identifier: GPL-3.0-or-later
"""Plan the repairs of every host, and work out which findings they would leave."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from .._fixes.change_set import ChangeSet
from .._judge.judge import Finding, Judgement
from .._model.fleet import Host
from .._policy.fleet import Fleet
from .planner import HostPlan, plan_host
from .projection import Projection, project, project_host
from .selection import is_selected


@dataclass(frozen=True)
class FleetPlan:
    fleet: Fleet
    plans: dict[Host, HostPlan]

    @property
    def projections(self) -> dict[str, Projection]:
        changing = {host.name: plan for host, plan in self.plans.items() if not plan.change_set.empty}
        return {name: project_host(plan.change_set, tuple(plan.fixes)) for name, plan in changing.items()}

    @property
    def leave_a_blocker(self) -> bool:
        """Whether the fleet would still not be ready after the repairs."""
        after = project(self.fleet, self.projections)
        return any(seen.counts and seen.diagnostic.severity in ("blocker", "unknown") for seen in after.findings)


def plan_fleet(
    judgement: Judgement, empty_change_set: Callable[[Host], ChangeSet], role: str | None = None
) -> FleetPlan:
    by_host: dict[Host, list[Finding]] = {}
    for seen in judgement.findings:
        by_host.setdefault(seen.host, []).append(seen)
    plans = {
        host: plan_host(empty_change_set(host), by_host[host], role)
        for host in judgement.fleet.judged
        if any(is_selected(seen, role) for seen in by_host.get(host, ()))
    }
    return FleetPlan(judgement.fleet, plans)
