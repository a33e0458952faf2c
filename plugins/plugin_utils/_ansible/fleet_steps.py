# SPDX-License-Identifier: GPL-3.0-or-later
"""The steps of the roles that run once, with the whole fleet in view."""

from __future__ import annotations

import uuid
from collections import ChainMap
from collections.abc import Collection
from dataclasses import replace

from .. import _options
from .._errors import BadInput
from .._judge.judge import Observation, judge
from .._judge.wanted import is_bare_minor
from .._kubespray.groups import any_to_join, groups_to_join
from .._model.fleet import Host
from .._plan import diff
from .._plan.planner import HostPlan, new_draft, plan_host
from .._plan.selection import is_selected
from .._plan.wire import to_request
from .._probes import all as probes
from . import outcomes, verdict
from .gather import Gathered, gather, play_hosts, require_whole_fleet
from .survey import kept_evidence
from .task import Json, Task, plain

DRAIN_TIMEOUT = 300


def begin(task: Task) -> Json:
    """Start afresh, and name the groups that kubespray would put each host in."""
    require_whole_fleet(task)
    task.store.clear()
    task.store.put("run", "", uuid.uuid4().hex)
    groups = plain(task.variables["groups"])
    if not any_to_join(groups):
        return {"join": {}}
    names: dict[str, list[str]] = {host: [] for host in play_hosts(task)}
    for group, members in groups.items():
        for host in names.keys() & members:
            names[host].append(group)
    joins = {
        host: groups_to_join(ChainMap({"inventory_hostname": host, "group_names": own}, task.variables), task.templar)
        for host, own in names.items()
    }
    return {"join": {host: new for host, new in joins.items() if new}}


def questions(task: Task) -> Json:
    """Work out what each host must ask registries and package sources."""
    gathered = _gather(task)
    task.store.clear("questions")
    asking = 0
    for host in () if gathered.from_reports else gathered.fleet.judged:
        if needs := probes.needs(host):
            # Without the other hosts: each fork loads this.
            alone = replace(host, cluster=replace(host.cluster, hosts=[], admin=None, api=None))
            task.store.put("questions", host.name, (alone, needs))
            asking += 1
    return {"hosts": asking}


def plan(task: Task) -> Json:
    """Plan each host's transaction, and the order of the hosts."""
    role = task.arg("scope", _options.text) or None
    gathered = gather_for_change(task)
    by_host: dict[str, list[Observation]] = {host.name: [] for host in gathered.fleet.hosts}
    for seen in judge(gathered.fleet).observations:
        by_host[seen.host.name].append(seen)
    task.store.put("planned", "", True)
    plans = {
        host: plan_host(new_draft(host, kept_evidence(task, host), login(task, host)), by_host[host.name], role)
        for host in gathered.fleet.judged
        if any(is_selected(seen, role) for seen in by_host[host.name])
    }
    task.store.put("cleared", "", _cleared(by_host, plans))
    for host, planned in plans.items():
        _keep_plan(task, host, planned)
    changing = {host: planned.draft for host, planned in plans.items() if not planned.draft.empty}
    drainers = {host.name: host.cluster.admin for host, draft in changing.items() if draft.needs_drain}
    return {**batches(changing), "drained_by": {name: admin.name for name, admin in drainers.items() if admin}}


def gather_for_change(task: Task) -> Gathered:
    gathered = _gather(task)
    if gathered.from_reports:
        raise BadInput("lockstep_from_reports judges saved nodes, which cannot be changed: use it with the audit")
    for host in gathered.fleet.judged:
        if (text := host.options.target_version) and is_bare_minor(text):
            raise BadInput(
                f"lockstep_target_version is {text}: only an audit assumes a patch. "
                f"Give the whole version, such as {host.wanted.target}."
            )
    return gathered


def batches(hosts: Collection[Host]) -> Json:
    """Name the batches of hosts that may restart together: control planes and etcd singly, and first."""
    workers = [host for host in hosts if host.node.role == "worker"]
    size = min((host.options.serial for host in workers), default=1)
    return {
        "hosts": len(hosts),
        "first": {host.name: [host.name] for host in hosts if host.node.role != "worker"},
        "then": {host.name: [f"batch {index // size + 1}"] for index, host in enumerate(workers)},
    }


def drain_request(task: Task, host: Host) -> Json:
    admin = host.cluster.admin
    api = admin.node.kubeadm.api if admin else None
    return {
        "kubeconfig": api.kubeconfig if api else None,
        "node": host.node.kubeadm.node_name,
        "options": task.setting("drain_options", _options.words, []),
        "timeout": task.setting("drain_timeout", _options.count, DRAIN_TIMEOUT),
    }


def login(task: Task, host: Host) -> dict[str, str] | None:
    auth: dict[str, str] | None = task.store.get("login", host.name) if host.options.alias_images else None
    return auth


def _gather(task: Task) -> Gathered:
    try:
        return gather(task)
    except BadInput as error:
        verdict.write_refusal(task, error)
        raise


def _keep_plan(task: Task, host: Host, planned: HostPlan) -> None:
    draft = planned.draft
    refusals = [{**outcomes.outcome("refused", message=why), "check": check} for check, why in planned.refusals]
    task.store.put("refusals", host.name, refusals)
    if draft.empty:
        return
    request = to_request(draft, task.store.get("run"))
    task.store.put("change", host.name, {"request": request, "changes": draft.changes, "diff": diff.show(draft)})
    task.store.put("outcome", host.name, outcomes.outcome("not-attempted", draft.changes))
    if draft.needs_drain:
        task.store.put("drain", host.name, drain_request(task, host))


def _cleared(by_host: dict[str, list[Observation]], plans: dict[Host, HostPlan]) -> dict[str, set[str]]:
    """The checks that the plans clear, by host. One host's fix clears a cluster's issue for all."""
    cleared: dict[str, set[str]] = {}
    shared = set()
    for host, planned in plans.items():
        left = {seen.check.id for seen in planned.remaining if seen.counts and seen.issue.severity != "info"}
        cleared[host.name] = {seen.check.id for seen in by_host[host.name]} - left
        shared |= {id(seen.issue) for seen in by_host[host.name] if seen.check.id not in left}
    for name, observations in by_host.items():
        cleared.setdefault(name, set()).update(seen.check.id for seen in observations if id(seen.issue) in shared)
    return cleared
