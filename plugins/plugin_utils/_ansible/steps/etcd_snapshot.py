# SPDX-License-Identifier: GPL-3.0-or-later
"""Plan the snapshot of each cluster's etcd, and have each control plane save its part."""

from __future__ import annotations

import posixpath
import time
from collections.abc import Collection
from typing import TYPE_CHECKING, cast

from ....module_utils._common._process import NodeError
from ....module_utils._disk import SNAPSHOTS
from ..._ansible_core.store import Key
from ..._base.errors import BadInput, CannotRepair, present
from ..._base.text import host_list
from ..._checks.disk_space import copies_etcd, reserve_on
from ..._model.fleet import Host
from ..._plan.upgrade import CONTROL_PLANE, NodeUpgrade
from ..._policy.etcd_snapshot import control_planes
from ..._policy.fleet import joined_hosts
from ..._read.kubeadm.manifests import read_manifests
from ..._read.kubeadm.paths import input_files
from ..._report.run import versions
from ..._variables.options import VARIABLES
from .. import collect, operations, record
from ..gather import gather
from ..operations import Outcome, shown
from ..task import Json, Task

if TYPE_CHECKING:
    from ....module_utils._common._protocol import SnapshotReply, SnapshotRequest

_REQUEST = Key["SnapshotRequest"]("etcd-snapshot")
_KEEP = cast(int, VARIABLES["etcd_snapshot_keep"].default)


def plan_for_upgrade(task: Task, selected: Collection[NodeUpgrade]) -> list[str]:
    """The hosts that save something, in each cluster that has a control plane left to upgrade."""
    names = []
    for cluster in dict.fromkeys(each.host.cluster for each in selected if each.phase == CONTROL_PLANE):
        hosts = control_planes(cluster)
        if hosts and hosts[0].options.etcd_snapshot is not False:
            first_of_route = cluster.walks and len(cluster.steps_ahead) == len(cluster.route) > 1
            names += _plan(task, hosts, resumes=True, pinned=first_of_route)
    return names


def plan_for_role(task: Task) -> list[str]:
    """The same for the role, which also saves the files of separate etcd hosts."""
    fleet = gather(task).fleet
    if task.options.from_reports or any(not host.node.live for host in fleet.judged):
        raise BadInput("only a live host can save a snapshot: unset lockstep_root and lockstep_from_reports")
    unread = [host for host in fleet.others if host.node.unreachable]
    why = (
        f" {host_list([host.name for host in unread])} could not be read: {unread[0].node.unreachable}"
        if unread
        else ""
    )
    members = [host for host in fleet.hosts if _is_member(host) and host.name not in fleet.aliases]
    groups = []
    for cluster in fleet.clusters:
        if hosts := control_planes(cluster):
            groups.append(hosts)
        elif any(host.node.role == "worker" for host in joined_hosts(cluster)):
            raise BadInput(f"no control-plane host of {cluster.name} was read, so its etcd cannot be saved.{why}")
    if groups:
        groups[0] += [host for host in members if not any(host in hosts for hosts in groups)]
    else:  # a play for the etcd hosts alone
        groups = [[host for host in members if _member_ids(host) == ids] for ids in set(map(_member_ids, members))]
    if not groups:
        raise BadInput(f"no control-plane or etcd host was read, so etcd cannot be saved: include one.{why}")
    if why:
        task.say(f"The files of some hosts are not saved.{why}")
    return [name for hosts in groups for name in _plan(task, hosts, resumes=False, pinned=False)]


def save_for_upgrade(task: Task) -> Json:
    """A failure is recorded, and then no control plane has its turn. The host itself fails only after the report."""
    if present(record.current(task)).stopped_by:
        return {}
    request = present(task.store.get(_REQUEST, task.host))

    def work() -> Outcome:
        reply = _save(task, request)
        with record.editing(task) as run:
            where = {"host": task.host, "path": shown(reply["path"]), "target": request["target"]}
            run.snapshots.append({**where, "etcd": reply["etcd"], "pinned": reply["pinned"]})
        return Outcome("repaired" if reply["new"] else "unchanged")

    outcome = record.step(task, f"save {_what(request['etcd'])}", work)
    return {"changed": outcome.name == "repaired", "msg": outcome.message}


def save_for_role(task: Task) -> Json:
    if task.check_mode:
        return {"changed": True}
    reply = _save(task, present(task.store.get(_REQUEST, task.host)))
    return {"changed": reply["new"], "path": shown(reply["path"]), "etcd": reply["etcd"]}


def _save(task: Task, request: SnapshotRequest) -> SnapshotReply:
    try:
        reply = operations.etcd_snapshot(task, request)
    except NodeError as error:
        raise CannotRepair(f"{_what(request['etcd'])} could not be saved: {shown(str(error))}") from None
    where = f"{_what(reply['etcd'])} in {shown(reply['path'])} on {task.host}"
    if not reply["new"]:
        task.say(f"An earlier run saved {where}, and it is kept.")
    else:
        task.say(
            f"Saved {where}." + (" The upgrade had begun already." if request["begun"] and request["resumes"] else "")
        )
    return reply


def _plan(task: Task, hosts: list[Host], *, resumes: bool, pinned: bool) -> list[str]:
    """The first host saves etcd's data."""
    now = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
    cluster = hosts[0].cluster
    for host in hosts:
        disks = present(host.node.disks)
        request: SnapshotRequest = {
            "directory": posixpath.normpath(host.options.etcd_snapshot_dir or SNAPSHOTS),
            "time": now,
            "keep": task.setting("etcd_snapshot_keep") or _KEEP,
            "pinned": pinned,
            "etcd": host is hosts[0],
            "paths": input_files(read_manifests(collect.kept_evidence(task, host).files, None)),
            "versions": _versions(host),
            "target": str(cluster.target) if cluster.target else None,
            "begun": cluster.half_done,
            "resumes": resumes,
            "kubeadm_copies": cluster.target is not None and copies_etcd(host),
            "reserve": reserve_on(host, disks, disks.snapshots)[1] if disks.snapshots else 0,
        }
        task.store.put(_REQUEST, request, host.name)
        if task.check_mode:
            unless = ", unless it has one from before the upgrade" if resumes and cluster.half_done else ""
            task.say(f"{host.name} would save {_what(request['etcd'])} in {request['directory']}{unless}.")
    return [host.name for host in hosts]


def _what(etcd: bool) -> str:
    return "a snapshot of etcd" if etcd else "a copy of the host's configuration"


def _is_member(host: Host) -> bool:
    return bool(host.node.etcd and host.node.etcd.own_peer_urls)


def _member_ids(host: Host) -> frozenset[str]:
    return frozenset(member.id for member in present(host.node.etcd).members)


def _versions(host: Host) -> dict[str, str]:
    """Those that a restore must go back to. An etcd that is no static pod says its version itself."""
    running = sorted({one.version for one in present(host.node.etcd).members if one.version})
    found = {"etcd": ", ".join(running), **versions(host.node)}
    return {name: found[name] for name in ("API server", "etcd", "kubelet") if found.get(name)}
