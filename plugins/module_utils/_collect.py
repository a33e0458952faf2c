# SPDX-License-Identifier: GPL-3.0-or-later
"""Gather a host's raw evidence. Nothing is changed, and nothing is judged.

A reply has `files`, by path, and for a live host `answers`, by section and key:

    which            a binary's name       its path
    program          a binary's path       its version
    service          a unit's name         its state and its main process
    cri              an endpoint           what the runtime says of itself
    api              a kubeconfig's path   what the API server says; "" is the default kubeconfig
    kubeadm_images   kubeadm's path        the images that it lists
    refused_flags    a kubelet and flags   those that the kubelet does not know
    space            a directory           the size and the free space of its file system
    kind             a path                whether it is a file, a directory or missing
    preflight, identity, machine, sockets, packages, journal, etcd, etcd_files    one answer each, under ""
"""

import os
import threading
from typing import TYPE_CHECKING, Any, Callable, Dict, List, Sequence, Tuple

from . import _disk
from ._cluster import _etcd, _kube
from ._common._process import which
from ._common._types import Json
from ._host import _identity, _journal, _kubelet_flags, _presence, _running
from ._host._prefetch import UNITS, Prefetch
from ._packaging import _packages
from ._runtime import _cri

if TYPE_CHECKING:
    from ._common._protocol import CollectReply, CollectRequest


Question = Tuple[str, str]


def _runtime(endpoint: str) -> Json:
    answer = _cri.describe(endpoint)
    return dict(answer, image_space=_disk.image_space(endpoint, answer["api"])) if "api" in answer else answer


_SECTIONS: Dict[str, Callable[[str], Any]] = {
    "which": which,
    "program": _running.binary_version,
    "cri": _runtime,
    "api": _kube.collect,
    "kubeadm_images": _running.kubeadm_images,
    "refused_flags": _kubelet_flags.refused,
    "space": _disk.space,
    "kind": _presence.kind,
    "preflight": lambda _: _presence.preflight(),
    "etcd": lambda _: _etcd.collect(),
    "etcd_files": lambda _: _disk.etcd_files(),
    "identity": lambda _: _identity.identity(),
    "machine": lambda _: _running.machine(),
    "sockets": lambda _: _running.sockets(),
    "packages": lambda _: _packages.collect(),
    "journal": lambda _: _journal.collect(),
}


def collect(request: "CollectRequest") -> "CollectReply":
    """Answer `paths` and `questions`; with `usual`, also all that a usual node is asked."""
    files = Prefetch(request["root"])
    files.some(request.get("paths", ()))
    questions = [(section, key) for section, key in request.get("questions", ())]
    live = request["root"] == "/"
    if request.get("usual"):
        files.usual()
        questions += _usual_questions(request.get("kubeconfig") or "") if live else []
        questions += [("kind", path) for path in _presence.named_paths(files.records)] if live else []
    return {"files": files.records, "answers": _answer(questions) if live else {}, "uid": os.geteuid()}


def _usual_questions(kubeconfig: str) -> List[Question]:
    binaries = (*_running.BINARIES, *_running.HELPERS)
    return [
        *(("which", name) for name in (*binaries, "kubectl")),
        *(("program", path) for path in (*map(which, binaries), *_running.CRIO_HELPERS) if path),
        *(("service", unit) for unit in UNITS),
        *(("cri", endpoint) for endpoint in _running.sockets()),
        *(("space", directory) for directory in _disk.USUAL_DIRECTORIES),
        *((section, "") for section in ("identity", "machine", "sockets", "packages", "journal", "etcd", "etcd_files")),
        ("preflight", ""),
        ("api", kubeconfig),
    ]


def _answer(questions: Sequence[Question]) -> Dict[str, Json]:
    answers: Dict[str, Json] = {section: {} for section in (*_SECTIONS, "service")}
    errors: List[Exception] = []

    def ask(section: str, key: str) -> None:
        try:
            answers[section][key] = _SECTIONS[section](key)
        except Exception as error:
            errors.append(error)

    # Side by side, so that a hung daemon and a hung API server cost one wait and not two.
    threads = [threading.Thread(target=ask, args=question) for question in set(questions) if question[0] != "service"]
    for thread in threads:
        thread.start()
    units = [key for section, key in questions if section == "service"]
    answers["service"] = _running.services(units) if units else {}
    for thread in threads:
        thread.join()
    if errors:
        raise errors[0]
    for service in answers["service"].values():
        if service and "pid" in service:
            service["version"] = _running.running_version(service, answers["program"])
    return answers
