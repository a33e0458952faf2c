# SPDX-License-Identifier: GPL-3.0-or-later
"""Plan an upgrade: which hosts take which steps, in which order."""

from __future__ import annotations

import contextlib
from collections.abc import Collection

from ansible.errors import AnsibleConnectionFailure

from ....module_utils._common._process import NodeError
from ..._base import version
from ..._base.errors import BadInput, present
from ..._base.text import host_list
from ..._model.fleet import Host
from ..._plan import upgrade
from ..._plan.upgrade import CONTROL_PLANE, KUBELET, NodeUpgrade, Progress
from ..._policy import kubeadm_step
from ..._policy.fleet import Fleet
from ..._policy.images.wanted import needed_from
from .. import collect, record
from ..gather import gather_for_change, is_placeholder
from ..store import Key
from ..task import Json, Task
from . import batches, lock, repairs, verdict

HOST = Key[Host]("host-before-upgrade")
_PROGRESS = Key[Progress]("progress")


def load_progress(task: Task) -> None:
    """Learn how far an earlier run got. What goes wrong here, the audit that follows reports."""
    with contextlib.suppress(BadInput, NodeError, AnsibleConnectionFailure):
        target = version.parse(task.options.target_version)
        if target and task.options.root == "/" and not task.options.from_reports and not is_placeholder(task):
            request = {"kubeconfig": task.options.kubeconfig, "target": str(target), "check": task.check_mode}
            steps = task.call("node_change", {"operation": "upgrade_progress", **request})["steps"]
            task.store.put(_PROGRESS, steps, task.host)


def require_upgradable(task: Task, fleet: Fleet) -> None:
    """Refuse, before any repair, what would stop the upgrade later."""
    for cluster in fleet.clusters:
        upgrade.require_upgradable(cluster)
    hooks(task)


def plan(task: Task, phases: Collection[str]) -> Json:
    """Show the plan, and return the variables for the role."""
    gathered = gather_for_change(task)
    foreseen = repairs.after_repairs(task, gathered.fleet)
    fleet = foreseen.fleet if foreseen else gathered.fleet
    progress = {host.name: task.store.get(_PROGRESS, host.name) or {} for host in fleet.judged}
    needed = [node_upgrade for cluster in fleet.clusters for node_upgrade in upgrade.node_upgrades(cluster, progress)]
    node_upgrades = [node_upgrade for node_upgrade in needed if node_upgrade.phase in phases]
    behind = [
        node_upgrade.host.name
        for node_upgrade in needed
        if node_upgrade.phase == CONTROL_PLANE and node_upgrade not in node_upgrades
    ]
    if node_upgrades and behind:
        raise BadInput(f"every control plane goes before any kubelet, and --tags leaves out {host_list(behind)}")
    last = {node_upgrade.host.name: node_upgrade for node_upgrade in needed}
    for node_upgrade in node_upgrades:
        outcome = (
            "upgraded" if last[node_upgrade.host.name] is node_upgrade or KUBELET not in phases else "not-attempted"
        )
        turn = batches.Turn(node_upgrade.host.cluster.name, _variables(node_upgrade), outcome)
        task.store.put(batches.key_of(node_upgrade.phase), turn, node_upgrade.host.name)
        task.store.put(HOST, collect.alone(node_upgrade.host), node_upgrade.host.name)
    hosts = list(dict.fromkeys(node_upgrade.host for node_upgrade in node_upgrades))
    for host in hosts:
        turn = batches.Turn(host.cluster.name, {"images": _images(host)}, "not-attempted")
        task.store.put(batches.key_of("images"), turn, host.name)
    with record.editing(task, write=bool(node_upgrades)) as run:
        for host in hosts:
            run.hosts[host.name].outcome = "planned" if task.check_mode else "not-attempted"
    kubelets = batches.stages(
        task, [node_upgrade.host for node_upgrade in node_upgrades if node_upgrade.phase == KUBELET]
    )
    control_planes = [node_upgrade for node_upgrade in node_upgrades if node_upgrade.phase == CONTROL_PLANE]
    # The host that runs `apply` is a stage of its own, as it need not be the inventory's first.
    applying, following = (
        {
            node_upgrade.host.name: [node_upgrade.host.name]
            for node_upgrade in control_planes
            if (node_upgrade.kubeadm == "apply") == applies
        }
        for applies in (True, False)
    )
    if node_upgrades or not needed:
        task.say(_describe(node_upgrades, kubelets))
    if not node_upgrades and not task.check_mode:
        verdict.conclude(task, gathered, quietly=True)
    return {
        "changed": bool(node_upgrades) and task.check_mode,
        "hosts": len(hosts),
        "images": [{host.name: ["all hosts"] for host in hosts}],
        "control_planes": [stage for stage in (applying, following) if stage],
        "kubelets": kubelets,
        "locks": lock.plan(task, hosts),
        **hooks(task),
    }


def hooks(task: Task) -> Json:
    return {hook: task.setting(hook) for hook in ("before_node", "after_node")}


def host_before(task: Task) -> Host:
    """The task's host as the gate saw it."""
    return present(task.store.get(HOST, task.host))


def _variables(node_upgrade: NodeUpgrade) -> Json:
    return {
        "version": str(node_upgrade.host.wanted.target),
        "kubeadm_arguments": kubeadm_step.arguments(node_upgrade.host, node_upgrade.kubeadm)
        if node_upgrade.kubeadm
        else [],
        **batches.drain_variables(node_upgrade.host),
    }


def _images(host: Host) -> list[str]:
    """What this kubeadm may not want is left to kubeadm."""
    return [image.name for image in needed_from(host, host.wanted.repository) if image.certain]


def _describe(node_upgrades: list[NodeUpgrade], kubelets: list[batches.Stage]) -> str:
    if not node_upgrades:
        return "\nEvery node is at the target: there is nothing to upgrade.\n"
    batch_of = {host: batch for stage in kubelets for host, [batch] in stage.items()}
    lines: dict[tuple[str, str], list[str]] = {}
    for node_upgrade in node_upgrades:
        lines.setdefault(
            (batch_of.get(node_upgrade.host.name, node_upgrade.host.name), node_upgrade.describe()), []
        ).append(node_upgrade.host.name)
    steps = [f"{number:3}. {host_list(hosts)}: {what}" for number, ((_, what), hosts) in enumerate(lines.items(), 1)]
    return "\n".join(["", "Upgrade plan: pull the images on all of these hosts, then", *steps, ""])
