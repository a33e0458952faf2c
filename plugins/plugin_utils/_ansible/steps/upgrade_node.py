# SPDX-License-Identifier: GPL-3.0-or-later
"""The steps of an upgrade on one host."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ..._ansible_core.store import Key
from ..._base.errors import CannotRepair
from ..._base.version import Version
from ..._fixes.change_set import ChangeSet
from ..._fixes.images import PullImage
from ..._fixes.packages import InstallVersion
from ..._plan.planner import new_change_set
from ..._plan.wire import to_request
from .. import collect, operations, record
from ..operations import Outcome
from ..task import Json, Task
from . import repairs, run_kubeadm, upgrade

if TYPE_CHECKING:
    from ....module_utils._common._protocol import ApplyRequest

_PLANNED = Key["dict[str, ApplyRequest | None]"]("planned-install")


def pull_images(task: Task, images: Sequence[str]) -> Json:
    def work() -> Outcome:
        host = upgrade.host_before(task)
        change_set = new_change_set(host, collect.kept_evidence(task, host))
        for image in images:
            with contextlib.suppress(CannotRepair):  # what a waiver let through is left to kubeadm
                PullImage(image).apply(change_set)
        request = _request(task, change_set)
        return operations.perform(task, "apply", request) if request else Outcome("unchanged")

    return record.result_of(record.step(task, "pull images", work))


def install_packages(task: Task, names: Sequence[str], version: Version, *, download_only: bool) -> Json:
    """The download leaves its plan for the install, so that a node is not read and planned while it is cordoned."""
    what = f"{' and '.join(names)} {version}"

    def work() -> Outcome:
        planned = task.store.get(_PLANNED, task.host) or {}
        request = planned[what] if what in planned else _plan_install(task, names, version)
        task.store.put(_PLANNED, {what: request} if download_only else {}, task.host)
        if request is None:
            return Outcome("unchanged")
        if download_only:
            return repairs.prepared(task, request)
        request["drained"] = record.is_drained(task)
        return operations.perform(task, "apply", request)

    return record.result_of(record.step(task, f"{'download' if download_only else 'install'} {what}", work))


def _plan_install(task: Task, names: Sequence[str], version: Version) -> ApplyRequest | None:
    host, evidence = collect.read_again(task, upgrade.host_before(task))
    if "kubelet" in names:
        # Each control plane's own step has verified that its API server is at the target.
        host = replace(host, cluster=replace(host.cluster, version=version, api_servers={}))

    def plan() -> ApplyRequest | CannotRepair | None:
        change_set = new_change_set(host, evidence)
        try:
            InstallVersion(version, tuple(names)).apply(change_set)
        except CannotRepair as refusal:
            return refusal  # the next round trip may fetch a file that it lacked
        return _request(task, change_set)

    request = collect.fetch_until_complete(task, evidence, plan)
    if isinstance(request, CannotRepair):
        raise request
    return request


def kubeadm(task: Task, arguments: list[str]) -> Json:
    def work() -> Outcome:
        run_kubeadm.run(task, upgrade.host_before(task), arguments)
        return Outcome("repaired")

    return record.result_of(record.step(task, " ".join(["kubeadm", *arguments[:2]]), work))


def wait_for_api(task: Task, phase: str) -> Json:
    """A control plane's static pods may restart under its new kubelet. Nothing goes on until they are back."""

    def work() -> Outcome:
        note_progress(task, phase, "begun", steady=upgrade.host_before(task).node.role == "control_plane")
        return Outcome("unchanged")

    return record.result_of(record.step(task, "wait for the API server", work))


def note_progress(task: Task, phase: str, state: str, *, steady: bool = False) -> None:
    """Record the progress on the node, so that an interrupted run can continue from here."""
    target = str(upgrade.host_before(task).wanted.target)
    operations.upgrade_note(
        task, {"kubeconfig": task.options.kubeconfig, "target": target, "step": phase, "state": state, "steady": steady}
    )


def _request(task: Task, change_set: ChangeSet) -> ApplyRequest | None:
    return to_request(change_set, record.run_id(task), "upgrade")
