# SPDX-License-Identifier: GPL-3.0-or-later
"""The steps of the kubeadm_upgrade role that run once."""

from __future__ import annotations

import os
from dataclasses import replace

from .. import _options
from .._model.options import Options
from .._plan import upgrade
from .._report.text import host_list
from . import planning, verdict
from .gather import alone, gather_for_change, play_hosts
from .task import Json, Task

_ALWAYS_DRAINS = Options(drain=True)


def plan_repairs(task: Task) -> Json:
    """Plan the reconcile; but change nothing if the upgrade could not follow it."""
    fleet = gather_for_change(task, _ALWAYS_DRAINS).fleet
    for cluster in fleet.clusters:
        upgrade.require_upgradable(cluster)
    _settings(task)
    plans = planning.make(task, fleet)
    return planning.keep(task, plans.without_changes() if plans.leave_a_blocker else plans)


def gate(task: Task) -> Json:
    """lockstep_fail_on can close the gate further. Only a waiver opens it."""
    return verdict.conclude(task, at_least="blocker")


def plan(task: Task) -> Json:
    fleet = gather_for_change(task).fleet
    progress = {host.name: task.store.get("progress", host.name) or {} for host in fleet.judged}
    visits = [visit for cluster in fleet.clusters for visit in upgrade.visits(cluster, progress)]
    kubelets = planning.batches(task, [visit.host for visit in visits if visit.phase == upgrade.KUBELET])
    for visit in visits:
        task.store.put(visit.phase, visit.host.name, replace(visit, host=alone(visit.host)))
        task.store.put("drain", visit.host.name, planning.drain_request(task, visit.host))
    task.store.clear("planned", "halt", "outcome", "refusals", "drained", "cleared")
    verdict.say(_describe(visits, kubelets["then"]))
    admins = {visit.host.name: visit.host.cluster.admin for visit in visits}
    return {
        "changed": bool(visits) and task.check_mode,
        "hosts": len(admins),
        # The host that runs `apply` is a stage of its own: within a stage, Ansible goes by the inventory's order.
        "stages": [
            {"phase": upgrade.CONTROL_PLANE, "batches": _singly(visits, apply=True)},
            {"phase": upgrade.CONTROL_PLANE, "batches": _singly(visits, apply=False)},
            {"phase": upgrade.KUBELET, "batches": kubelets["first"]},
            {"phase": upgrade.KUBELET, "batches": kubelets["then"]},
        ],
        "drained_by": {name: admin.name for name, admin in admins.items() if admin},
        **_settings(task),
    }


def conclude(task: Task) -> Json:
    return stopped(task) or {}


def stopped(task: Task, batch: tuple[str, str] | None = None) -> Json | None:
    """A failed result, if the visit of a host outside `batch` was begun and not finished."""
    hosts = [host for host in play_hosts(task) if task.store.get("visiting", host) not in (None, batch)]
    message = f"The upgrade stopped at {host_list(hosts)}. Put right what is said above, and run it again to go on."
    return {"failed": True, "msg": message} if hosts else None


def _singly(visits: list[upgrade.Visit], *, apply: bool) -> dict[str, list[str]]:
    own = (visit for visit in visits if visit.phase == upgrade.CONTROL_PLANE and (visit.kubeadm == "apply") == apply)
    return {visit.host.name: [visit.host.name] for visit in own}


def _settings(task: Task) -> Json:
    """Read now what is used much later, so that a mistake in it stops the run before any change."""
    for name in ("kubeadm_options", "kubeadm_apply_options", "drain_options"):
        task.setting(name, _options.words)
    task.setting("drain_timeout", _options.count)
    return {hook: task.setting(hook, _task_file) for hook in ("before_node", "after_node")}


def _task_file(value: object) -> str:
    path = os.path.abspath(os.path.expanduser(_options.text(value)))
    if not os.path.isfile(path):
        raise ValueError(f"names {path}, which is no file")
    return path


def _describe(visits: list[upgrade.Visit], worker_batches: dict[str, list[str]]) -> str:
    if not visits:
        return "\nEvery node is at the target: there is nothing to upgrade.\n"
    lines: dict[tuple[str, str], list[str]] = {}
    for visit in visits:
        batch = worker_batches.get(visit.host.name, [visit.host.name])[0]
        lines.setdefault((batch, visit.describe()), []).append(visit.host.name)
    steps = [f"{number:3}. {host_list(hosts)}: {what}" for number, ((_, what), hosts) in enumerate(lines.items(), 1)]
    return "\n".join(["", "Upgrade plan: pull the images on all of these hosts, then", *steps, ""])
