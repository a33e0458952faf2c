# SPDX-License-Identifier: GPL-3.0-or-later
"""The order in which hosts are changed, and the beginning and the end of each host's turn."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace

from ..._ansible_core.store import Key
from ..._base.errors import present
from ..._model.fleet import Host
from .. import record
from ..gather import play_hosts
from ..task import Json, Task
from . import lock

# The name of each host's batch, in a list to loop over. Within a stage, Ansible goes by the inventory's order.
Stage = dict[str, list[str]]


@dataclass(frozen=True)
class Turn:
    """What one host is to do in one phase. `variables` are for the role's tasks."""

    cluster: str
    variables: Json
    outcome: str  # the host's, if all goes well


def key_of(phase: str) -> Key[Turn]:
    return Key(f"turn-{phase}")


def stages(task: Task, hosts: Collection[Host]) -> list[Stage]:
    """Control-plane and etcd hosts go first and one by one; workers follow in batches of lockstep_serial."""
    place = {name: index for index, name in enumerate(play_hosts(task))}
    workers = sorted((host for host in hosts if host.node.role == "worker"), key=lambda host: place[host.name])
    size = min((host.options.serial for host in workers), default=1)
    first = {host.name: [host.name] for host in hosts if host.node.role != "worker"}
    then = {host.name: [host.name if size == 1 else f"batch {at // size + 1}"] for at, host in enumerate(workers)}
    return [stage for stage in (first, then) if stage]


def drain_variables(host: Host) -> Json:
    admin = present(host.cluster.admin)
    kubeconfig = present(admin.node.kubeadm.api).kubeconfig
    return {"node_name": host.node.kubeadm.node_name, "drained_by": admin.name, "kubeconfig": kubeconfig}


_BATCH = Key[tuple[str, str]]("batch")


def begin(task: Task, phase: str, batch: str) -> Json:
    turn = present(task.store.get(key_of(phase), task.host))
    with record.editing(task) as run:
        host = run.hosts[task.host]
        if task.store.get(_BATCH) != (phase, batch):
            # A host of an earlier batch that never reached its end has lost its connection.
            lost = (name for name, other in run.hosts.items() if other.outcome == "unfinished")
            run.stopped_by = run.stopped_by or next(lost, None)
            task.store.put(_BATCH, (phase, batch))
        if run.stopped_by or host.outcome == "refused":
            reason = host.message or f"Not attempted, because the change of {run.stopped_by} did not succeed."
            if host.repair and host.repair.name == "not-attempted":
                host.repair = replace(host.repair, message=reason)
            return {"proceed": False, "msg": reason}
        host.outcome = "unfinished"
    renewal = lock.renewal_due(task, turn.cluster)
    return {"proceed": True, "cluster": turn.cluster, "renew_lock_on": renewal, **turn.variables}


def end(task: Task, phase: str, *, failed: bool) -> None:
    """`failed` says that a task failed. If it was none of ours, which record their failure, it was the user's."""
    with record.editing(task, write=phase != "repair") as run:
        host = run.hosts[task.host]
        if host.outcome == "unfinished" and failed:
            host.outcome, host.message = "failed", "One of its tasks failed; Ansible's output has the reason."
            run.stopped_by = run.stopped_by or task.host
        elif host.outcome == "unfinished":
            done = present(task.store.get(key_of(phase), task.host)).outcome
            as_found = phase == "repair" and host.repair is not None and host.repair.name == "unchanged"
            host.outcome = "unchanged" if as_found else "planned" if task.check_mode else done
        if phase == "repair" and host.repair and host.outcome in ("failed", "restored", "refused"):
            host.repair = replace(host.repair, name=host.outcome, message=host.message)  # type: ignore[arg-type]
