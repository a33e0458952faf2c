# SPDX-License-Identifier: GPL-3.0-or-later
"""Read a node again, with kubespray's files laid over its own, and with the versions that kubespray installs."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ..._base.text import encode
from ..._formats.systemd.systemd import read_service
from ..._model.base import Problem, Setting, Source
from ..._model.evidence import Evidence
from ..._model.files import Files
from ..._model.kubespray import Future, Origin
from ..._model.node import Node
from ..._read.kubeadm import kubeadm_config
from ..._read.kubelet.kubelet import read_kubelet
from ..._read.runtime.runtime import read_runtime
from .. import origin
from ..scope import Scope
from .files import Rendering
from .variables import Unevaluable

# By key of lockstep_versions.
_VERSIONS = {
    "kubelet": "kube_version",
    "kubeadm": "kube_version",
    "containerd": "containerd_version",
    "cri-o": "crio_version",
    "docker": "docker_version",
    "cri-dockerd": "cri_dockerd_version",
}
_INSTALLED = {"containerd": ("containerd",), "crio": ("cri-o",), "docker": ("docker", "cri-dockerd")}
_UNIT = "/etc/systemd/system/kubelet.service"
_FLAG_OR_GATE = re.compile(r"(?<![^\s\"'])--([a-z][a-z0-9_-]+)|\b([A-Z][A-Za-z0-9]+)=(?i:true|false)\b")


def read_future(node: Node, evidence: Evidence, scope: Scope, rendering: Rendering) -> Future:
    files = evidence.files.with_edits({path: encode(text.content) for path, text in rendering.files.items()})
    # It is read as a tree is: what runs today says nothing of what will run then.
    coming = Evidence(files, answers={"machine": evidence.answers.get("machine", {})}, versions=_versions(node, scope))
    kubelet = read_kubelet(coming, node.kubeadm.joined)
    config = next((path for path in rendering.files if posixpath.basename(path) == "kubeadm-config.yaml"), None)
    lines = {
        f"{path}:{line}": own
        for path, text in rendering.files.items()
        for line, names in text.made_from.items()
        if (own := [name for name in names if scope.is_written(name)])
    }
    pins = [name for name in _VERSIONS.values() if scope.is_set(name)]
    named = dict.fromkeys([*(name for names in lines.values() for name in names), *pins])
    return Future(
        files=list(rendering.files),
        kubelet=kubelet,
        runtime=read_runtime(coming, kubelet, replace(node.kubeadm, given=None)),
        kubeadm=kubeadm_config.read_file(files, config).config if config else None,
        lines=lines,
        origins={name: _origin(scope, name) for name in named},
        unrendered=[_problem(scope, *failure) for failure in rendering.failures] if scope.defaults.release else [],
        displaced=_displaced(files) if _UNIT in rendering.files else None,
    )


def _versions(node: Node, scope: Scope) -> dict[str, str]:
    """Where no checkout names a version, it is taken to stay."""
    today = {"kubelet": node.kubelet and node.kubelet.version}
    if node.runtime:
        today |= {node.runtime.name: node.runtime.version, "cri-dockerd": node.runtime.shim_version}
    programs = ("kubelet", "kubeadm", *_INSTALLED.get(scope.text("container_manager") or "", ()))
    found = {name: scope.text(_VERSIONS[name]) or today.get(name) for name in programs}
    return {name: version for name, version in found.items() if version and re.match(r"v?\d+\.\d", version)}


def _displaced(files: Files) -> Setting | None:
    """The program that a drop-in starts in place of the kubelet that kubespray installs."""
    service = read_service(files, "kubelet")
    if not (service and service.replaced and service.command and service.words):
        return None
    own, started = service.replaced[0].words[0].text.text, service.words[0].value
    is_other = posixpath.basename(started) == "kubelet" and started.startswith("/") and started != own
    return Setting(started, service.command.line.source) if is_other else None


def _origin(scope: Scope, name: str) -> Origin:
    source = scope.source(name) or Source(f"inventory variable {name}")
    entries = {}
    for entry, written in _entries(scope.raw(name)) if name.endswith(("_flags", "_args", "_gates")) else ():
        mark = origin.marked(written)
        entries[entry] = mark if mark and mark.line else source
    return Origin(source, entries)


def _entries(value: Any) -> Iterator[tuple[str, Any]]:
    """The keys, flags and gates in a variable, each with the text that holds it. Values may be secret."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield "".join(str(key)), key
            yield from _entries(item)
    elif isinstance(value, list):
        for item in value:
            yield from _entries(item)
    elif isinstance(value, str):
        yield from (("".join(flag.replace("_", "-") or gate), value) for flag, gate in _FLAG_OR_GATE.findall(value))


def _problem(scope: Scope, file: str, error: Unevaluable) -> Problem:
    name = next(filter(scope.is_written, error.within), None)
    cause = name or next(iter(error.within), "the template")
    message = f"{file} cannot be rendered: {cause} {error.why}"
    return Problem(message, scope.source(name) if name else None, certain=False)
