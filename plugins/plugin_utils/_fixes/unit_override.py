# SPDX-License-Identifier: GPL-3.0-or-later
"""Restore kubeadm's arguments where a systemd drop-in has replaced the kubelet's command line."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass, replace

from .._base import endpoint
from .._base.errors import CannotRepair, present
from .._base.text import encode
from .._formats.systemd import edit_service as editing
from .._formats.systemd import unitfile
from .._formats.systemd.systemd import Service
from .._formats.systemd.traced import Traced
from .._formats.vendor import vendor_paths
from .._model.files import Edits
from .._model.kubelet import Kubelet
from .._model.node import Node
from .._policy.kubelet_steps import runs_static_pods
from .._read.kubeadm.kubeadm import KUBELET_CONF
from .._read.kubelet import kubelet_override
from . import kubelet_files
from .change_set import ChangeSet
from .kubelet_files import kubelet_of

# kubeadm's own unit says the same, so nothing is lost with it.
_COMES_WITH_IT = ("Restart", "always")


@dataclass(frozen=True)
class RetireOverride:
    """A drop-in that runs the kubelet without its cluster is a leftover, and is removed.

    A drop-in that keeps the kubeconfig is somebody's working command line, and the node may depend on its flags.
    It gets the missing arguments instead.
    """

    path: str

    def apply(self, change_set: ChangeSet) -> None:
        kubelet = kubelet_of(change_set)
        if kubelet.overridden_by is None or kubelet.overridden_by.file != self.path:
            return
        before, service = change_set.node, editing.open_service(change_set.files, "kubelet")
        if runs_static_pods(before) and not kubelet.flag("kubeconfig") and not change_set.files.exists(KUBELET_CONF):
            raise CannotRepair(f"{self.path} runs static pods, and without it the kubelet would lack {KUBELET_CONF}")
        if kubelet.flag("kubeconfig"):
            edits, change = _completed(kubelet, service, self.path), f"give kubeadm's arguments back to {self.path}"
        else:
            edits, change = self._retired(change_set)
        # Of two drop-ins with one name, systemd reads only the one under /etc.
        local = f"{unitfile.LOCAL_DIRECTORY}/kubelet.service.d/{posixpath.basename(self.path)}"
        if vendor_paths(change_set.files, edits) and local != self.path:
            content = edits[self.path] or encode(f"# This file masks {self.path}.\n")
            edits, change = {local: content}, f"override {self.path} with {local}"
        kubelet_files.edit(change_set, edits, change)
        still = kubelet_of(change_set).overridden_by
        if still and still.file in (self.path, local):
            raise CannotRepair(f"{self.path} cannot be repaired safely: edit or remove it by hand")
        if harm := next(_harm(before, change_set.node), None):
            raise CannotRepair(f"with kubeadm's arguments the kubelet would {harm}: fix {self.path} by hand")

    def _retired(self, change_set: ChangeSet) -> tuple[Edits, str]:
        file = Traced.of_file(self.path, change_set.files.get(self.path).data)
        try:
            settings = list(unitfile.directives(file))
        except unitfile.BadLine as error:
            raise CannotRepair(f"{error.source} has {error}: edit or remove the file by hand") from None
        if all(each.key == "ExecStart" or (each.key, each.value.value) == _COMES_WITH_IT for each in settings):
            return {self.path: None}, f"remove {self.path}"
        text = file.value
        for each in reversed([each for each in settings if each.key == "ExecStart"]):
            start, end = each.line.pieces[0].start, text.find("\n", each.line.pieces[-1].end - 1)
            text = text[: text.rfind("\n", 0, start) + 1] + (text[end + 1 :] if end >= 0 else "")
        return {self.path: encode(text)}, f"remove ExecStart from {self.path}"


def _harm(before: Node, after: Node) -> Iterator[str]:
    """What works under the drop-in's command line, and would not under kubeadm's."""
    old, new, runtime = present(before.kubelet), present(after.kubelet), before.runtime
    if old.static_pod_folder and not new.overridden_by:
        kept = {pod.name for pod in after.kubeadm.pods} if new.static_pod_folder else set()
        yield from (f"stop the static pod {pod.name}" for pod in before.kubeadm.pods if pod.name not in kept)
    if not (old.flag("kubeconfig") and before.kubeadm.joined and runtime):
        return
    served = old.endpoint and runtime.endpoint and endpoint.same(old.endpoint.value, runtime.endpoint)
    if served and old.endpoint and new.endpoint and not endpoint.same(old.endpoint.value, new.endpoint.value):
        yield f"leave {old.endpoint.value} for {new.endpoint.value}"
    was, now, own = (each and each.value for each in (old.cgroup_driver, new.cgroup_driver, runtime.cgroup_driver))
    if now and own and own == was != now:
        yield f"use the {now} cgroup driver, which {runtime.name} does not"


def _completed(kubelet: Kubelet, service: Service, path: str) -> Edits:
    for name in ("kubeconfig", "config"):
        if f"--{name}" in kubelet.lost and kubelet.flag(name):
            raise CannotRepair(f"{path} names a --{name} of its own, which the node may depend on: fix it by hand")
    binary = present(service.command).words[0].extent.pieces[-1]
    added = "".join(f" {word}" for word in _missing_arguments(kubelet, service))
    return {path: binary.origin.replaced(binary.end, binary.end, added)}


def _missing_arguments(kubelet: Kubelet, service: Service) -> Iterator[str]:
    """The missing arguments, as the installer's ExecStart has them. They go first, so the drop-in's flags win."""
    installers = kubelet_override.installers_command(service)
    if installers is None:
        return
    for word in installers.words[1:]:
        alone = replace(installers, words=[installers.words[0], word])
        gives = {word.text.value, *(f"--{flag.name}" for flag in kubelet_override.flags_of(service, alone))}
        if gives.intersection(kubelet.lost):
            yield word.extent.value
