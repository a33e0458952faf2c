# SPDX-License-Identifier: GPL-3.0-or-later
"""Keep two runs from changing one cluster at once.

A file on the controller keeps this user's runs apart, whatever their --limit and even if the API server is down.
A Lease in the cluster keeps other users and controllers out. Only a control-plane host has the credentials for it.
"""

from __future__ import annotations

import contextlib
import fcntl
import getpass
import hashlib
import os
import socket
import time
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from ansible import constants

from ..._ansible_core.store import Key
from ..._base.errors import present
from ..._model.fleet import Cluster, Host
from .. import operations, record
from ..interruption import PLAYBOOK_PID
from ..operations import Outcome
from ..task import Task

if TYPE_CHECKING:
    from ....module_utils._common._protocol import LockRequest

LEASE_SECONDS = 1800  # besides the drain's timeout: one host's turn must fit into it
RENEW_AFTER_SECONDS = 120

_HOLDER = f"{getpass.getuser()}@{socket.gethostname()}"


@dataclass(frozen=True)
class Lock:
    authority: str  # the fingerprint of the cluster's CA
    hosts: list[str]  # those that are to be changed
    admin: str | None = None  # the host that holds the Lease
    kubeconfig: str | None = None
    renewed_at: float = 0


_LOCK = Key[Lock]("lock")  # by the name of the cluster


def plan(task: Task, hosts: Collection[Host]) -> list[dict[str, str]]:
    """Each cluster in which one of `hosts` is changed, with the host that is to lock it. A lockstep_root needs none."""
    by_cluster: dict[Cluster, list[Host]] = {}
    for host in hosts:
        if host.node.live:
            by_cluster.setdefault(host.cluster, []).append(host)
    locks = []
    for cluster, changing in by_cluster.items():
        if lock := _lock_of(cluster, changing):
            task.store.put(_LOCK, lock, cluster.name)
            locks.append({"cluster": cluster.name, "host": lock.admin or changing[0].name})
    return locks


def acquire(task: Task, cluster: str) -> Outcome:
    """Take or renew both locks. Without them, no host of the cluster is changed."""
    lock = present(task.store.get(_LOCK, cluster))
    outcome = _take(task, lock, look_only=task.check_mode)
    if outcome.succeeded:
        task.store.put(_LOCK, replace(lock, renewed_at=time.time()), cluster)
        return Outcome("unchanged", warnings=outcome.warnings)
    _release_file(lock)
    with record.editing(task) as run:
        waiting = [name for name in lock.hosts if run.hosts[name].outcome in ("not-attempted", "unfinished")]
        for host in (run.hosts[name] for name in waiting):
            host.outcome, host.message = "refused", outcome.message
            if host.repair and host.repair.name == "not-attempted":
                host.repair = replace(host.repair, name="refused", message=outcome.message)
        if waiting and run.playbook == "kubeadm_upgrade":
            run.stopped_by = run.stopped_by or waiting[0]
    return Outcome("refused", outcome.message)


def release(task: Task, cluster: str) -> Outcome:
    lock = present(task.store.get(_LOCK, cluster))
    _release_file(lock)
    if task.check_mode or not (lock.admin and lock.renewed_at):
        return Outcome("unchanged")
    outcome = operations.perform(
        task, "unlock", {"kubeconfig": present(lock.kubeconfig), "holder": _holder(PLAYBOOK_PID)}
    )
    return Outcome("unchanged", warnings=[] if outcome.succeeded else [outcome.message])


def renewal_due(task: Task, cluster: str) -> str | None:
    """The host that is to renew the cluster's Lease, if it is time for that."""
    lock = task.store.get(_LOCK, cluster)
    return lock.admin if lock and time.time() - lock.renewed_at > RENEW_AFTER_SECONDS else None


def acquire_for_module(task: Task, host: Host) -> Outcome:
    """A module cannot know when its play ends: it respects the Lease, and holds the file until Ansible exits."""
    lock = _lock_of(host.cluster, [host]) if host.node.live else None
    if lock is None:
        return Outcome("unchanged")
    outcome = _take(task, lock, look_only=True)
    return _take(task, replace(lock, admin=None), look_only=task.check_mode) if outcome.succeeded else outcome


def _lock_of(cluster: Cluster, changing: list[Host]) -> Lock | None:
    authority = next((host.node.kubeadm.ca for host in cluster.hosts if host.node.kubeadm.joined), None)
    if authority is None:
        return None  # there is no cluster yet
    lock = Lock(authority, [host.name for host in changing])
    admin = cluster.admin
    return replace(lock, admin=admin.name, kubeconfig=present(admin.node.kubeadm.api).kubeconfig) if admin else lock


def _take(task: Task, lock: Lock, *, look_only: bool) -> Outcome:
    with _file(lock) as path:
        pid, _, started = path.read_text("ascii").partition(" ")
        if pid and int(pid) != PLAYBOOK_PID and _started(int(pid)) == started:
            return Outcome("refused", f"Another run of lockstep.k8s (process {pid}) is changing this cluster.")
        if not look_only:
            path.write_text(f"{PLAYBOOK_PID} {_started(PLAYBOOK_PID)}", "ascii")
    if lock.admin is None:
        return Outcome("unchanged")
    request: LockRequest = {
        "kubeconfig": present(lock.kubeconfig),
        "holder": _holder(PLAYBOOK_PID),
        # No live run of this user and controller has the file, so a Lease of theirs was left by one that was killed.
        "takes_over": _holder(""),
        "seconds": LEASE_SECONDS + (task.setting("drain_timeout") or 0),
    }
    return operations.perform(task, "lock", request, check=look_only)


def _release_file(lock: Lock) -> None:
    with _file(lock) as path:
        if path.read_text("ascii").partition(" ")[0] == str(PLAYBOOK_PID):
            path.write_text("", "ascii")


def _directory() -> Path:
    return Path(constants.ANSIBLE_HOME, "lockstep")


@contextlib.contextmanager
def _file(lock: Lock) -> Iterator[Path]:
    path = _directory() / f"{hashlib.sha256(lock.authority.encode()).hexdigest()[:32]}.lock"
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with open(path, "a", encoding="ascii") as stream:
        fcntl.flock(stream, fcntl.LOCK_EX)
        yield path


def _holder(pid: int | str) -> str:
    """It names the directory of the lock files too: two containers may share a host name, and not their files."""
    status = _directory().stat()
    place = hashlib.sha256(f"{_directory()} {status.st_dev} {status.st_ino}".encode()).hexdigest()[:8]
    return f"{_HOLDER} ({place}), process {pid}"


def _started(pid: int) -> str | None:
    """The start time, which distinguishes a process from a later one with the same id. None if it has ended."""
    try:
        os.kill(pid, 0)
    except OSError:
        return None
    stat = Path(f"/proc/{pid}/stat")
    if not stat.exists():  # macOS
        return ""
    state, *fields = stat.read_text("utf-8", "replace").rpartition(") ")[2].split()
    return None if state == "Z" else fields[18]
