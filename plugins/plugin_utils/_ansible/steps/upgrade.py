# SPDX-License-Identifier: GPL-3.0-or-later
"""Plan an upgrade: which hosts take which steps, in which order."""

from __future__ import annotations

import contextlib
from collections.abc import Collection
from typing import TYPE_CHECKING

from ansible.errors import AnsibleConnectionFailure

from ....module_utils._common._process import NodeError
from ..._ansible_core.store import Key
from ..._base import version
from ..._base.errors import BadInput, present
from ..._base.text import host_list
from ..._model.fleet import Host
from ..._plan import upgrade
from ..._plan.upgrade import CONTROL_PLANE, KUBELET, NodeUpgrade, Progress
from ..._policy import kubeadm_step
from ..._policy.fleet import Fleet
from ..._policy.images.needed import needed_from
from .. import collect, operations, record
from ..gather import gather_for_change, is_placeholder
from ..task import Json, Task
from . import batches, etcd_snapshot, lock, repairs, route, verdict

if TYPE_CHECKING:
    from ....module_utils._common._protocol import UpgradeRequest

HOST = Key[Host]("host-before-upgrade")
_PROGRESS = Key[tuple[str, Progress]]("progress")  # with the target that it was noted for


def load_progress(task: Task) -> None:
    """Learn how far an earlier run got. Errors are ignored here, because the audit that follows reports them."""
    with contextlib.suppress(BadInput, NodeError, AnsibleConnectionFailure):
        target = version.parse(task.options.target_version)
        if target and task.options.root == "/" and not task.options.from_reports and not is_placeholder(task):
            request: UpgradeRequest = {
                "kubeconfig": task.options.kubeconfig,
                "target": str(target),
                "check": task.check_mode,
            }
            noted = operations.upgrade_progress(task, request)
            task.store.put(_PROGRESS, (noted["target"], noted["steps"]), task.host)


def _progress(task: Task, host: Host) -> Progress:
    target, steps = task.store.get(_PROGRESS, host.name) or ("", {})
    return steps if target == str(host.wanted.target) else {}


def require_upgradable(task: Task, fleet: Fleet) -> None:
    """Refuse, before any repair, what would stop the upgrade later."""
    for cluster in fleet.clusters:
        upgrade.require_upgradable(cluster)
    route.require_walkable(fleet, task.variable("_lockstep_parts"), task.variable("_lockstep_all_parts"))
    hooks(task)


def plan(task: Task, phases: Collection[str]) -> Json:
    """Show the plan, and return the variables for the role."""
    gathered = gather_for_change(task)
    projected = repairs.after_repairs(task, gathered.fleet)
    fleet = projected.fleet if projected else gathered.fleet
    progress = {host.name: _progress(task, host) for host in fleet.judged}
    needed = [each for cluster in fleet.clusters for each in upgrade.node_upgrades(cluster, progress)]
    selected = [each for each in needed if each.phase in phases]
    behind = [each.host.name for each in needed if each.phase == CONTROL_PLANE and each not in selected]
    if selected and behind:
        raise BadInput(f"every control plane goes before any kubelet, and --tags leaves out {host_list(behind)}")
    last = {each.host.name: each for each in needed}
    for each in selected:
        outcome = "upgraded" if last[each.host.name] is each or KUBELET not in phases else "not-attempted"
        turn = batches.Turn(each.host.cluster.name, _variables(each), outcome)
        task.store.put(batches.key_of(each.phase), turn, each.host.name)
        task.store.put(HOST, collect.alone(each.host), each.host.name)
    hosts = list(dict.fromkeys(each.host for each in selected))
    for host in hosts:
        turn = batches.Turn(
            host.cluster.name, {"images": _images(host), **batches.drain_variables(host)}, "not-attempted"
        )
        task.store.put(batches.key_of("images"), turn, host.name)
    # A step is done only when nothing of it is left. After the last node, that may be just the user's tasks.
    walking = route.walking(fleet) if phases and selected == needed else []
    in_turn = list(dict.fromkeys([*hosts, *route.control_planes(walking)]))
    with record.editing(task, write=bool(in_turn)) as run:
        for host in in_turn:
            run.hosts[host.name].outcome = "planned" if task.check_mode else "not-attempted"
    kubelets = batches.stages(task, [each.host for each in selected if each.phase == KUBELET])
    control_planes = [each for each in selected if each.phase == CONTROL_PLANE]
    # The host that runs `apply` is a stage of its own, as it need not be the inventory's first.
    applying, following = (
        {each.host.name: [each.host.name] for each in control_planes if (each.kubeadm == "apply") == applies}
        for applies in (True, False)
    )
    if selected or not needed:
        task.say(_describe(selected, kubelets, bool(walking)) + route.describe(task, walking))
    if not in_turn and not task.check_mode:
        verdict.conclude(task, gathered, quietly=True)
    return {
        "changed": bool(in_turn) and task.check_mode,
        "hosts": len(in_turn),
        "images": [{host.name: ["all hosts"] for host in hosts}],
        "control_planes": [stage for stage in (applying, following) if stage],
        "kubelets": kubelets,
        "snapshots": etcd_snapshot.plan_for_upgrade(task, selected),
        "locks": lock.plan(task, in_turn),
        **route.plan(task, walking, set(hosts)),
        **hooks(task),
    }


def hooks(task: Task) -> Json:
    return {hook: task.setting(hook) for hook in ("before_node", "after_node", "between_minors")}


def host_before(task: Task) -> Host:
    """The task's host as the gate saw it."""
    return present(task.store.get(HOST, task.host))


def _variables(node_upgrade: NodeUpgrade) -> Json:
    return {
        "version": str(node_upgrade.host.wanted.target),
        "control_plane": node_upgrade.host.node.role == "control_plane",
        "kubeadm_arguments": kubeadm_step.arguments(node_upgrade.host, node_upgrade.kubeadm)
        if node_upgrade.kubeadm
        else [],
        **batches.drain_variables(node_upgrade.host),
    }


def _images(host: Host) -> list[str]:
    """The images that the host is sure to need. kubeadm pulls any others itself."""
    return [image.name for image in needed_from(host, host.wanted.repository) if image.certain]


def _describe(selected: list[NodeUpgrade], kubelets: list[batches.Stage], on_route: bool) -> str:
    if not selected and on_route:
        return "\nEvery node has made this step of the route.\n"
    if not selected:
        return "\nEvery node is at the target: there is nothing to upgrade.\n"
    batch_of = {host: batch for stage in kubelets for host, [batch] in stage.items()}
    lines: dict[tuple[str, str], list[str]] = {}
    for each in selected:
        lines.setdefault((batch_of.get(each.host.name, each.host.name), each.describe()), []).append(each.host.name)
    steps = [f"{number:3}. {host_list(hosts)}: {what}" for number, ((_, what), hosts) in enumerate(lines.items(), 1)]
    return "\n".join(["", "Upgrade plan: pull the images on all of these hosts, then", *steps, ""])
