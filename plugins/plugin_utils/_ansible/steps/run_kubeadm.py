# SPDX-License-Identifier: GPL-3.0-or-later
"""Run kubeadm's step on one host, and verify what it left."""

from __future__ import annotations

import copy
import re
from typing import TYPE_CHECKING

import yaml

from ....module_utils._common._process import NodeError
from ....module_utils._upgrading._old_manifests import DIRECTORY
from ..._base.errors import present
from ..._base.secrets import mask
from ..._checks.config_drift import remedy
from ..._model.files import Files
from ..._model.fleet import Host
from ..._model.kubeadm import Drift, Kubeadm
from ..._policy.kubeadm_step import is_loss, steps
from ..._read.kubeadm import pod_settings
from ..._read.kubeadm.drift import key
from ..._read.kubeadm.lost_settings import old_manifest
from ..._read.kubeadm.manifests import read_manifests
from .. import collect, operations
from ..task import Task

if TYPE_CHECKING:
    from ....module_utils._common._protocol import KubeadmRequest

ATTEMPTS = 3


class _Dumper(yaml.SafeDumper):
    """Also quotes the texts that Go, but not PyYAML, would read as a boolean or a number."""


_Dumper.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"^([yYnN]|[-+.\d][\d_.eEoO+-]*)$"), None)


def run(task: Task, host: Host, arguments: list[str]) -> None:
    """`host` is as the audit read it. Raises NodeError."""
    command, packages = arguments[1], host.node.packages
    step = present(host.node.kubeadm.steps)[command]
    before = collect.read(task)[0].kubeadm
    _require_as_judged(host, before, command)
    control_plane = host.node.role == "control_plane"
    request: KubeadmRequest = {
        "stage": "run",
        "kubeconfig": task.options.kubeconfig,
        "target": str(host.wanted.target),
        "command": command,
        "argv": [(packages.files.get("kubeadm") if packages else None) or "kubeadm", *arguments],
        "control_plane": control_plane,
        "upgrades_etcd": "etcd" not in step.leaves,
    }
    lost = _attempt(task, host, request, before.lost or [])
    try:
        operations.upgrade_kubeadm(task, {**request, "stage": "verify"})
    except NodeError as error:
        differences = f" The manifests lack, as a waiver allowed: {_listed(lost)}." if lost else ""
        old = f" The old manifests are in {DIRECTORY}." if control_plane else ""
        raise NodeError(f"after kubeadm upgrade {command}, {error}.{differences}{old}") from None


def _attempt(task: Task, host: Host, request: KubeadmRequest, lost: list[Drift]) -> list[Drift]:
    """Run kubeadm until it succeeds, and return the losses that a waiver accepted."""
    failure = ""
    try:
        for _ in range(ATTEMPTS):
            # Fresh copies of manifests that have lost something would make the loss look normal.
            reply = operations.upgrade_kubeadm(task, {**request, "stage": "run", "copy_manifests": not lost})
            failure = mask(reply["failure"] or "")
            if request["control_plane"]:
                lost = _require_no_loss(task, host, request)
            if not failure:
                return lost
            # Only an API server that went away meanwhile is a reason to try again.
            if not reply["api_away"]:
                break
        if request["control_plane"]:
            operations.upgrade_kubeadm(task, {**request, "stage": "release"})
    except NodeError as error:
        raise NodeError(f"{failure}\nThen: {error}" if failure else str(error)) from None
    raise NodeError(failure)


def _require_as_judged(host: Host, now: Kubeadm, command: str) -> None:
    """The user's own tasks, or anybody, may have changed the host since the audit."""
    judged, step = present(host.node.kubeadm.steps)[command], (now.steps or {}).get(command)
    refusal = f"kubeadm upgrade {command} was not run, as the audit did not judge what it would do now"
    if step is None or (step.arguments, step.patches) != (judged.arguments, judged.patches):
        raise NodeError(f"{refusal}: its config file has changed. Run the playbook again.")
    waived = judged.problems if command in steps(host) else []
    if problems := [problem.message for problem in step.problems if problem not in waived]:
        raise NodeError(f"{refusal}: {'; '.join(problems)}")
    known = {key(drift) for drift in _waived(host, command)}
    if new := [drift for drift in _of(command, now) if key(drift) not in known and is_loss(host, drift)]:
        first = [drift for drift in new if drift.component == new[0].component]
        raise NodeError(f"{refusal}: it would lose {_listed(new)}. {remedy(host, first)}")


def _waived(host: Host, command: str) -> list[Drift]:
    """What the audit showed of this command has been waived, or the upgrade would not have begun."""
    return _of(command, host.node.kubeadm) if command in steps(host) else []


def _of(command: str, kubeadm: Kubeadm) -> list[Drift]:
    return [drift for drift in kubeadm.drift if command in (drift.commands or ())]


def _require_no_loss(task: Task, host: Host, request: KubeadmRequest) -> list[Drift]:
    """Put back what kubeadm dropped, and fail. Return the losses that a waiver accepted."""
    node, evidence = collect.read(task)
    lost = [drift for drift in node.kubeadm.lost or () if is_loss(host, drift)]
    # No waiver covers the removal of encryption, authentication or etcd's data.
    waived = {key(drift) for drift in (*_waived(host, request["command"]), *(host.node.kubeadm.lost or ()))}
    harmful = [drift for drift in lost if key(drift) not in waived or (drift.vital and drift.stored is None)]
    if not harmful:
        return lost
    old = ", ".join(dict.fromkeys(drift.source.file for drift in harmful))
    message = f"kubeadm upgrade {request['command']} lost {_listed(harmful)}. The old manifest is {old}."
    try:
        operations.upgrade_kubeadm(task, {**request, "stage": "put_back", "manifests": mended(evidence.files, harmful)})
        message += " What was lost has been put back into the new manifest, and the API server reads Secrets."
    except NodeError as error:
        message += f" Putting it back did not succeed: {error}."
    found = {key(drift): drift for drift in host.node.kubeadm.drift}
    first = [found.get(key(one), one) for one in harmful if one.component == harmful[0].component]
    raise NodeError(f"{message} {remedy(host, first)}")


def mended(files: Files, lost: list[Drift]) -> dict[str, str]:
    """The new manifests with the lost settings, by component. The old ones would take the version back too."""
    texts = {}
    for name, manifest in read_manifests(files, None).own.items():
        if settings := [drift.setting for drift in lost if drift.component == name]:
            pod, old = copy.deepcopy(manifest.document.value), present(old_manifest(files, manifest))
            for setting in settings:
                pod_settings.carry_over(copy.deepcopy(old.document.value), pod, name, setting)
            texts[name] = yaml.dump(pod, Dumper=_Dumper, width=1 << 20)
    return texts


def _listed(drifts: list[Drift]) -> str:
    components = dict.fromkeys(drift.component for drift in drifts)
    return "; ".join(f"{', '.join(d.setting for d in drifts if d.component == name)} of {name}" for name in components)
