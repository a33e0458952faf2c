# SPDX-License-Identifier: GPL-3.0-or-later
"""Plan the fleet's repairs, and carry out one host's."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from ..._ansible_core.store import Key
from ..._base.errors import present
from ..._fixes.change_set import ChangeSet
from ..._judge.judge import Finding, Judgement, judge
from ..._model.fleet import Host
from ..._plan import diff
from ..._plan.fleet import FleetPlan, plan_fleet
from ..._plan.planner import new_change_set, plan_host
from ..._plan.projection import Projection, project
from ..._plan.upgrade import why_not_restart
from ..._plan.wire import to_request
from ..._policy.fleet import Fleet
from ..._report import document
from ..._report.run import versions
from .. import collect, command_line, operations, record
from ..gather import Gathered
from ..operations import Outcome, shown
from ..task import Json, Task
from . import batches, lock, route

if TYPE_CHECKING:
    from ....module_utils._common._protocol import ApplyRequest, UndoRequest

PHASE = "repair"


@dataclass(frozen=True)
class Change:
    """One host's transaction."""

    request: ApplyRequest | UndoRequest
    diff: str
    needs_drain: bool = False


CHANGE = Key[Change]("change")
_PROJECTIONS = Key[dict[str, Projection]]("projections")
_TO_READ_FOR = Key[tuple[Host, list[Finding], str | None]]("to-read-for")
_CREDENTIALS = Key[dict[str, str]]("credentials")


def keep_credentials(task: Task) -> None:
    """The planner runs once for all hosts, and cannot see their variables."""
    if task.options.alias_images and (credentials := task.setting("registry_auth")):
        task.store.put(_CREDENTIALS, credentials, task.host)


def plan(task: Task, gathered: Gathered, role: str | None, *, for_upgrade: bool, final: bool) -> Json:
    """Unless it is `final`, a plan that lacks evidence is dropped, and names the hosts that must fetch more."""
    judgement = judge(gathered.fleet)
    empty_change_set = partial(_empty_change_set, task)
    fleet_plan = plan_fleet(judgement, empty_change_set, role)
    changes = {host: _change(task, p.change_set) for host, p in fleet_plan.plans.items() if not p.change_set.empty}
    projections = fleet_plan.projections  # which read each host once more, and may miss a file too
    lacking = [host for host, p in fleet_plan.plans.items() if p.change_set.original.lacks_something]
    if lacking and not final:
        for host in lacking:
            own = [finding for finding in judgement.findings if finding.host is host]
            task.store.put(_TO_READ_FOR, _detached(host, own, role), host.name)
        return {"hosts": len(lacking), "read_more": [host.name for host in lacking]}
    if changes:
        task.store.put(_PROJECTIONS, projections)
        record.keep_report(
            task, document.build_report(judgement, gathered.inventory, command=command_line.describe(task))
        )
    obstacles: dict[str, str] = {}
    if for_upgrade:
        obstacles = route.later_obstacles(judgement, empty_change_set) | _kubelet_obstacles(
            fleet_plan, empty_change_set
        )
    held_back = for_upgrade and bool(changes) and (bool(obstacles) or fleet_plan.leave_a_blocker)
    _record(task, fleet_plan, held_back, obstacles)
    return {"read_more": [], **keep(task, {} if held_back else changes, "repaired")}


def plan_nothing(task: Task, fleet: Fleet) -> Json:
    """For an upgrade whose --tags leave the repairs out."""
    nothing = FleetPlan(fleet, {})
    _record(task, nothing, False, _kubelet_obstacles(nothing, partial(_empty_change_set, task)))
    return {"hosts": 0}


def read_more(task: Task) -> None:
    """Fetch the files that this host's repairs bring into effect, by planning them until nothing is missed."""
    host, findings, role = present(task.store.get(_TO_READ_FOR, task.host))
    evidence = collect.kept_evidence(task, host)

    def plan_once() -> None:
        planned = plan_host(new_change_set(host, evidence), findings, role)
        to_request(planned.change_set, "")

    collect.fetch_until_complete(task, evidence, plan_once)
    collect.keep(task, host.node, evidence)


def keep(task: Task, changes: dict[Host, Change], outcome: str) -> Json:
    """Leave each host's change where its tasks find it, and return the order of the hosts."""
    for host, change in changes.items():
        task.store.put(CHANGE, change, host.name)
        variables = {"drain": change.needs_drain, **(batches.drain_variables(host) if change.needs_drain else {})}
        task.store.put(batches.key_of(PHASE), batches.Turn(host.cluster.name, variables, outcome), host.name)
    return {"hosts": len(changes), "stages": batches.stages(task, changes), "locks": lock.plan(task, changes)}


def prepare(task: Task) -> Json:
    request = present(task.store.get(CHANGE, task.host)).request
    if "kind" not in request:
        raise AssertionError("a rollback never drains")
    return record.result_of(record.step(task, "prepare for the drain", partial(prepared, task, request)))


def prepared(task: Task, request: ApplyRequest) -> Outcome:
    """Download what a transaction needs and try it as a dry run, so that a node is never drained in vain."""
    outcome = operations.perform(task, "prepare", request)
    return Outcome("unchanged") if outcome.succeeded else outcome


def apply(task: Task) -> Json:
    change = present(task.store.get(CHANGE, task.host))
    request = change.request
    request["drained"] = record.is_drained(task)
    if "kind" in request:
        outcome = record.step(task, "repair", lambda: operations.perform(task, "apply", request))
    else:
        outcome = record.step(task, "roll back", lambda: operations.perform(task, "undo", request))
    with record.editing(task) as run:
        run.hosts[task.host].repair = outcome
    result = record.result_of(outcome)
    return {**result, "diff": {"prepared": change.diff}} if task.diff and result["changed"] else result


def after_repairs(task: Task, fleet: Fleet) -> Judgement | None:
    """The fleet as the repairs that were planned and not made would leave it. None if there are no such repairs."""
    run, projections = record.current(task), task.store.get(_PROJECTIONS) or {}
    if run is None:
        return None
    outcomes = ("planned",) if run.stopped_by else ("planned", "not-attempted")
    made = {name: p for name, p in projections.items() if (r := run.hosts[name].repair) and r.name in outcomes}
    return project(fleet, made) if made else None


def _empty_change_set(task: Task, host: Host) -> ChangeSet:
    return new_change_set(host, collect.kept_evidence(task, host), task.store.get(_CREDENTIALS, host.name))


def _kubelet_obstacles(fleet_plan: FleetPlan, empty_change_set: Callable[[Host], ChangeSet]) -> dict[str, str]:
    """Why the upgrade could not restart a host's kubelet, by host. Its repairs' own restarts are judged with them."""
    restarted = {host for host, planned in fleet_plan.plans.items() if "kubelet" in planned.change_set.restarts}
    hosts = (host for host in fleet_plan.fleet.judged if host not in restarted)
    reasons = {host.name: why_not_restart(host, empty_change_set) for host in hosts}
    return {name: f"Its kubelet cannot be upgraded: {shown(why)}" for name, why in reasons.items() if why}


def _change(task: Task, change_set: ChangeSet) -> Change:
    return Change(present(to_request(change_set, record.run_id(task))), diff.show(change_set), change_set.needs_drain)


def _record(task: Task, fleet_plan: FleetPlan, held_back: bool, obstacles: dict[str, str]) -> None:
    reason = "Not attempted, because the upgrade would be blocked after these repairs too." if held_back else ""
    with record.editing(task) as run:
        for host in fleet_plan.fleet.judged:  # on a route, each step adds to the record of those before
            own = run.hosts.setdefault(host.name, record.HostRecord(versions(host.node)))
            own.earlier_repairs += [own.repair] if own.repair else []
            own.repair, own.refusals = None, []
        for host, planned in fleet_plan.plans.items():
            own = run.hosts[host.name]
            own.refusals = [(check, shown(why)) for check, why in planned.refusals]
            if not planned.change_set.empty:
                own.outcome = "not-attempted"
                own.repair = Outcome("not-attempted", reason, [shown(change) for change in planned.change_set.changes])
        for name, why in obstacles.items():
            run.hosts[name].outcome, run.hosts[name].message = "refused", why
            run.stopped_by = run.stopped_by or name


def _detached(host: Host, findings: list[Finding], role: str | None) -> tuple[Host, list[Finding], str | None]:
    """The host with only the administrator's host of its cluster, so that its fork need not load all the others."""
    cluster = replace(host.cluster, hosts=[], admin=None, at_steps=[])
    own = replace(host, cluster=cluster)
    admin = host.cluster.admin
    cluster.admin = own if admin is host else admin and replace(admin, cluster=cluster)
    cluster.hosts = list(dict.fromkeys(filter(None, [cluster.admin, own])))
    return own, [replace(finding, host=own) for finding in findings], role
