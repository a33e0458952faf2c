# SPDX-License-Identifier: GPL-3.0-or-later
"""Walk a route: store it on the control-plane hosts, and note there each step that is done.

A cluster's target is the first step that is not done, so the same tasks run once for each step.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Collection
from dataclasses import asdict

from ..._ansible_core.store import Key
from ..._base.errors import BadInput, CannotRepair, present
from ..._fixes.change_set import ChangeSet
from ..._judge.judge import Judgement
from ..._model.fleet import Cluster, Host
from ..._model.route import Step, StoredRoute
from ..._policy.fleet import Fleet, along_route, joined_hosts
from .. import operations, record
from ..operations import Outcome, shown
from ..task import Json, Task
from . import batches

_ROUTE = Key[list[Step]]("route")  # by control-plane host


def walking(fleet: Fleet) -> list[Cluster]:
    return [cluster for cluster in fleet.clusters if cluster.walks and cluster.steps_ahead]


def require_walkable(fleet: Fleet, parts: Collection[str], all_parts: Collection[str]) -> None:
    """`parts` are those of the role that --tags selects."""
    upgrades_in_part = set(parts) not in (set(all_parts), {"lockstep_repair"})
    if upgrades_in_part and any(cluster.steps_ahead[1:] for cluster in walking(fleet)):
        raise BadInput(
            "with lockstep_through_minors, each step needs the whole of the one before: leave out --tags, "
            "or set lockstep_target_version to the next step"
        )


def later_obstacles(judgement: Judgement, empty_change_set: Callable[[Host], ChangeSet]) -> dict[str, str]:
    """By host, what would stop a later step although no finding says so."""
    obstacles = {}
    explained = {(seen.host.cluster, seen.step) for seen in judgement.findings if seen.counts and not seen.later_fix}
    for cluster in walking(judgement.fleet):
        for step in cluster.steps_ahead:
            if not step.is_exact and (cluster, step) not in explained:
                obstacles[(cluster.admin or cluster.hosts[0]).name] = (
                    f"No package source has named a patch release of {step}, and an upgrade assumes none. Let "
                    f"lockstep_probe_packages ask for it, or first upgrade to a release of {step} that you name."
                )
    for seen in judgement.findings:
        if seen.later_fix and seen.step:
            at_step = next(host for host in along_route(seen.host) if host.cluster.target == seen.step.version)
            change_set = empty_change_set(at_step)
            try:
                seen.later_fix.apply(change_set)
            except CannotRepair as refusal:
                if not change_set.original.lacks_something:  # that step fetches the file, and asks again
                    obstacles[seen.host.name] = shown(
                        f"{seen.check.id} would stop the step to {seen.step}, and cannot be repaired: {refusal}"
                    )
    return obstacles


def control_planes(clusters: Collection[Cluster]) -> list[Host]:
    return [host for cluster in clusters for host in joined_hosts(cluster) if host.node.role == "control_plane"]


def plan(task: Task, clusters: Collection[Cluster], upgraded: Collection[Host]) -> Json:
    """Return the stages that come before and after this step's upgrade, and how many `further_steps` follow."""
    hosts, between = control_planes(clusters), {}
    for host in hosts:
        cluster, outcome = host.cluster, "upgraded" if host in upgraded else "unchanged"
        task.store.put(_ROUTE, cluster.route, host.name)
        before = batches.Turn(cluster.name, {}, "not-attempted" if host in upgraded else outcome)
        task.store.put(batches.key_of("route"), before, host.name)
        task.store.put(batches.key_of("step"), batches.Turn(cluster.name, {}, outcome), host.name)
        if host is cluster.admin and cluster.steps_ahead[1:] and task.setting("between_minors"):
            versions = {"reached": str(cluster.steps_ahead[0]), "next": str(cluster.steps_ahead[1])}
            task.store.put(batches.key_of("between_minors"), batches.Turn(cluster.name, versions, outcome), host.name)
            between[host.name] = [host.name]
    return {
        "route": [{host.name: ["the control planes"] for host in hosts}] if hosts else [],
        "between": [between] if between else [],
        "further_steps": max((len(cluster.steps_ahead) - 1 for cluster in clusters), default=0),
    }


def describe(task: Task, clusters: Collection[Cluster]) -> str:
    """What follows the plan of this step."""
    hook = "the tasks of lockstep_between_minors, and " if task.setting("between_minors") else ""
    return "".join(
        f"Then {hook}the repairs, the gate and the upgrade of {cluster.name} to {step}.\n"
        for cluster in clusters
        for step in cluster.steps_ahead[1:]
    )


def store(task: Task, *, step_done: bool) -> Json:
    steps = present(task.store.get(_ROUTE, task.host))
    done = sum(step.done for step in steps)

    def work() -> Outcome:
        route = StoredRoute([str(step) for step in steps], done + step_done, time.time())
        operations.upgrade_route(task, {"route": asdict(route)})
        return Outcome("unchanged")

    title = f"{'finish' if step_done else 'begin'} the step to {steps[done]}"
    return record.result_of(record.step(task, title, work, listed=False))


def has_stopped(task: Task) -> bool:
    return bool(record.hosts_at_fault(present(record.current(task)), lambda _: False))
