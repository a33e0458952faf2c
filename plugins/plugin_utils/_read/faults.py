# SPDX-License-Identifier: GPL-3.0-or-later
"""What the table of release faults asks of a host: its helper programs' versions, and questions about its files."""

from __future__ import annotations

import posixpath
import re

from ...module_utils._host._running import helper_version
from .._data.faults import HELPERS, FileQuestion, decide, table
from .._formats.yaml import yamlfile
from .._model.base import Source
from .._model.evidence import Evidence
from .._model.faults import Observation
from .._model.files import Entry, Files
from .._model.kubeadm import MANIFESTS
from .._model.kubelet import Kubelet
from .._model.runtime import Runtime

_PATH = ("/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin")


def read_helpers(evidence: Evidence, runtime: Runtime | None) -> dict[str, str | None]:
    """The versions of crictl and of the OCI runtime that pods get by default. One that is absent is left out."""
    found = {}
    for binary in filter(None, ("crictl", runtime.oci_runtime if runtime else None)):
        # CRI-O's packages have crio-runc and crio-crun.
        name = posixpath.basename(binary).removeprefix("crio-")
        if name not in HELPERS:
            continue
        if name in evidence.versions:
            found[name] = evidence.version_of(name, None)
        elif not evidence.live:
            found |= _stated_by_script(evidence.files, name, binary)
        elif (path := binary if "/" in binary else evidence.find(binary)) and evidence.ask("program", path):
            found[name] = evidence.version_of(name, path)
    return found


def _stated_by_script(files: Files, name: str, binary: str) -> dict[str, str | None]:
    """Nothing under lockstep_root is run, but a script that stands in for a program may say what it would print."""
    entries = (files.get(posixpath.join(directory, binary)) for directory in _PATH)
    data = next((entry.data for entry in entries if entry.kind == "file"), b"")
    version = helper_version(data.decode(errors="replace")) if data.startswith(b"#!") else None
    return {name: version} if version else {}


def usual_paths() -> list[str]:
    """What the first round trip must fetch for the questions about files."""
    return [_path(question, None).removesuffix("/*") for question in table().files.values()]


def read_fault_files(files: Files, kubelet: Kubelet | None) -> dict[str, Observation]:
    return {name: _observe(files, _path(question, kubelet), question) for name, question in table().files.items()}


def _path(question: FileQuestion, kubelet: Kubelet | None) -> str:
    root = kubelet.flag("root-dir") if kubelet else None
    manifests = kubelet.static_pod_folder if kubelet else None
    return question.path.format(
        kubelet_root=(root and root.value) or "/var/lib/kubelet", manifests=manifests or MANIFESTS
    )


def _observe(files: Files, path: str, question: FileQuestion) -> Observation:
    found = Observation(False)
    for each in files.children(path.removesuffix("/*")) if path.endswith("/*") else [path]:
        holds = False if posixpath.basename(each).startswith(".") else _holds(files.get(each), question)
        if holds:
            return Observation(True, Source(each))
        if holds is None:
            found = Observation(None, Source(each))
    return found


def _holds(entry: Entry, question: FileQuestion) -> bool | None:
    if entry.kind == "unreadable":
        return None
    if entry.kind != "file" or not re.search(question.pattern, entry.data.decode(errors="replace"), re.M):
        return False
    if not question.document:
        return True
    try:
        document = yamlfile.load(entry.data, entry.path).value
    except yamlfile.YamlError:
        return False  # no program gets as far as the fault
    return bool(decide(question.document, {"document": document}.get))
