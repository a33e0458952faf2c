# SPDX-License-Identifier: GPL-3.0-or-later
"""The steps of the kubeadm_upgrade role that run for each host. A failure here fails the host."""

from __future__ import annotations

import contextlib
from dataclasses import replace

from ansible.errors import AnsibleConnectionFailure

from ...module_utils._process import NodeError
from .. import _options, _version
from .._errors import BadInput, CannotRepair, present
from .._fixes.images import PullImage
from .._fixes.packages import InstallVersion
from .._images.wanted import needed_from
from .._model.fleet import Host
from .._plan.draft import Draft
from .._plan.planner import new_draft
from .._plan.upgrade import CONTROL_PLANE, KUBELET, Visit
from .._plan.wire import to_request
from .._probes import all as probes
from .._secrets import mask
from . import host_steps, survey
from .gather import is_stand_in
from .task import Json, Task
from .upgrade_plan import stopped


def recall(task: Task) -> Json:
    """Learn how far an earlier run got. What goes wrong here, the audit that follows reports."""
    with contextlib.suppress(BadInput, NodeError, AnsibleConnectionFailure):
        target = _version.parse(task.options.target_version)
        if target and task.options.root == "/" and not task.options.from_reports and not is_stand_in(task):
            steps = _on_node(task, "upgrade_progress", target=str(target), check=task.check_mode)["steps"]
            task.store.put("progress", task.host, steps)
    return {}


def pull(task: Task) -> Json:
    visit = task.store.get(CONTROL_PLANE, task.host) or task.store.get(KUBELET, task.host)
    if visit is None:
        return {}
    draft = new_draft(visit.host, survey.kept_evidence(task, visit.host))
    for image in needed_from(visit.host, visit.host.wanted.repository):
        # What a waiver let through, or what this kubeadm may not want, is left to kubeadm.
        with contextlib.suppress(CannotRepair):
            if image.certain:
                PullImage(image.name).apply(draft)
    return _transact(task, draft)


def arrive(task: Task) -> Json:
    """Refuse to begin while an earlier batch is unfinished, whatever it failed at: the user's tasks too."""
    batch = (_visit(task).phase, task.variable("_lockstep_batch"))
    if failure := stopped(task, batch):
        return failure
    task.store.put("visiting", task.host, batch)
    _note(task, "begun")
    return {"kubeadm": _visit(task).kubeadm}


def install_kubeadm(task: Task) -> Json:
    return _install(task, _visit(task).host, ("kubeadm",))


def run_kubeadm(task: Task) -> Json:
    visit = _visit(task)
    options = task.setting("kubeadm_options", _options.words, [])
    if visit.kubeadm == "apply":
        options += task.setting("kubeadm_apply_options", _options.words, [])
    packages = visit.host.node.packages
    try:
        _on_node(
            task,
            "upgrade_kubeadm",
            target=str(visit.host.wanted.target),
            command=visit.kubeadm,
            options=options,
            binary=(packages.files.get("kubeadm") if packages else None) or "kubeadm",
            control_plane=visit.phase == CONTROL_PLANE,
        )
    except NodeError as error:
        return {"failed": True, "changed": True, "msg": mask(str(error))}
    return {"changed": True}


def drain(task: Task) -> Json:
    return _must_succeed(host_steps.change(task, "drain", task.store.get("drain", task.host)))


def install_kubelet(task: Task) -> Json:
    host = _visit(task).host
    # Each control plane's own step has proved that its API server is at the target.
    upgraded = replace(host.cluster, version=host.wanted.target, api_servers={})
    return _install(task, replace(host, cluster=upgraded), ("kubelet", "kubectl"))


def uncordon(task: Task) -> Json:
    request = {**task.store.get("drain", task.host), "version": str(_visit(task).host.wanted.target), "timeout": None}
    return _must_succeed(host_steps.change(task, "uncordon", request))


def settle(task: Task) -> Json:
    """A control plane's static pods may restart under its new kubelet. Nothing goes on until they are back."""
    _note(task, "begun", steady=_visit(task).host.node.role == "control_plane")
    return {}


def leave(task: Task) -> Json:
    _note(task, "done")
    task.store.put("visiting", task.host, None)
    return {}


def _visit(task: Task) -> Visit:
    visit: Visit = task.store.get(task.variable("lockstep_upgrade_phase"), task.host)
    return visit


def _note(task: Task, state: str, *, steady: bool = False) -> None:
    visit = _visit(task)
    _on_node(task, "upgrade_note", target=str(visit.host.wanted.target), step=visit.phase, state=state, steady=steady)


def _on_node(task: Task, operation: str, **request: object) -> Json:
    return task.call("node_change", {"operation": operation, "kubeconfig": task.options.kubeconfig, **request})


def _install(task: Task, host: Host, names: tuple[str, ...]) -> Json:
    # kubeadm and the user's tasks have changed the host since the audit.
    probed = survey.kept_evidence(task, host).answers.get("probe", {})
    node, evidence = survey.read(task)
    evidence.answers["probe"] = probed
    host = replace(host, node=probes.absorb(node, probed))
    draft = new_draft(host, evidence)
    InstallVersion(present(host.wanted.target), names).apply(draft)
    # kubeadm has rewritten the kubelet's files, and expects this restart.
    draft.takes_pending |= draft.restarts
    return _transact(task, draft)


def _transact(task: Task, draft: Draft) -> Json:
    request = to_request(draft, task.store.get("run"), "upgrade")
    return _must_succeed(host_steps.change(task, "apply", request)) if request else {}


def _must_succeed(reply: Json) -> Json:
    return {**host_steps.result_of(reply), "failed": reply["outcome"] not in ("repaired", "unchanged")}
