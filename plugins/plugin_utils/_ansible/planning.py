# SPDX-License-Identifier: GPL-3.0-or-later
"""Plan a reconcile, and leave each host's part where that host's tasks find it."""

from __future__ import annotations

from collections.abc import Collection

from .. import _options
from .._judge.fleet import Fleet
from .._judge.judge import judge
from .._model.fleet import Host
from .._plan import diff
from .._plan.draft import Draft
from .._plan.fleet import FleetPlan, plan_fleet
from .._plan.planner import HostPlan, new_draft
from .._plan.wire import to_request
from . import outcomes
from .gather import gather_for_change, play_hosts
from .survey import kept_evidence
from .task import Json, Task

DRAIN_SECONDS = 300


def plan(task: Task) -> Json:
    return keep(task, make(task, gather_for_change(task).fleet, task.arg("scope", _options.text) or None))


def make(task: Task, fleet: Fleet, role: str | None = None) -> FleetPlan:
    def empty_draft(host: Host) -> Draft:
        return new_draft(host, kept_evidence(task, host), task.store.get("login", host.name))

    return plan_fleet(judge(fleet), empty_draft, role)


def keep(task: Task, fleet_plan: FleetPlan) -> Json:
    """Returns the order of the hosts, for the role."""
    task.store.put("planned", "", True)
    task.store.put("cleared", "", fleet_plan.cleared)
    for host, planned in fleet_plan.plans.items():
        _keep_one(task, host, planned)
    changing = {host: planned.draft for host, planned in fleet_plan.plans.items() if not planned.draft.empty}
    drainers = {host.name: host.cluster.admin for host, draft in changing.items() if draft.needs_drain}
    return {**batches(task, changing), "drained_by": {name: admin.name for name, admin in drainers.items() if admin}}


def batches(task: Task, hosts: Collection[Host]) -> Json:
    """Name the batches of hosts that may restart together: control planes and etcd singly, and first."""
    place = {name: index for index, name in enumerate(play_hosts(task))}
    workers = sorted((host for host in hosts if host.node.role == "worker"), key=lambda host: place[host.name])
    size = min((host.options.serial for host in workers), default=1)
    names = [host.name if size == 1 else f"batch {index // size + 1}" for index, host in enumerate(workers)]
    return {
        "hosts": len(hosts),
        "first": {host.name: [host.name] for host in hosts if host.node.role != "worker"},
        "then": {host.name: [name] for host, name in zip(workers, names, strict=True)},
    }


def drain_request(task: Task, host: Host) -> Json:
    admin = host.cluster.admin
    api = admin.node.kubeadm.api if admin else None
    return {
        "kubeconfig": api.kubeconfig if api else None,
        "node": host.node.kubeadm.node_name,
        "options": task.setting("drain_options", _options.words, []),
        "timeout": task.setting("drain_timeout", _options.count, DRAIN_SECONDS),
    }


def _keep_one(task: Task, host: Host, planned: HostPlan) -> None:
    draft = planned.draft
    refusals = [{**outcomes.outcome("refused", message=why), "check": check} for check, why in planned.refusals]
    task.store.put("refusals", host.name, refusals)
    if request := to_request(draft, task.store.get("run")):
        api = host.node.kubeadm.api
        # After a drain, it is the uncordon that waits.
        if api and api.own_node and not draft.needs_drain:
            request["node"] = {"name": api.own_node.name, "was_ready": api.own_node.ready}
        task.store.put("change", host.name, {"request": request, "changes": draft.changes, "diff": diff.show(draft)})
        task.store.put("outcome", host.name, outcomes.outcome("not-attempted", draft.changes))
    if draft.needs_drain:
        task.store.put("drain", host.name, drain_request(task, host))
