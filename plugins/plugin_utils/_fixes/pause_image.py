# SPDX-License-Identifier: GPL-3.0-or-later
"""Have a node start its pods with a given pause image."""

from __future__ import annotations

from dataclasses import dataclass

from .._base import imageref
from .._base.errors import CannotRepair
from .._base.imageref import same_image
from .._data.runtimes import Release
from .._formats.systemd.edit_flags import set_flag
from .._model.base import Flag
from .._model.files import Edits
from .._model.fleet import Host
from .._model.runtime import Runtime
from .._policy.images import pinning
from .._read.runtime.daemon import find_daemon
from .._read.runtime.docker import PAUSE_FLAG
from .change_set import ChangeSet
from .editors import containerd, crio
from .editors.containerd_vendor import under_etc
from .images import PinImage, PullImage
from .kubelet import SetKubeletFlags
from .runtime import containerd_releases


def gc_protection_flag(host: Host) -> Flag | None:
    """The kubelet's --pod-infra-container-image, while it keeps that image from garbage collection."""
    kubelet, version = host.node.kubelet, host.kubelet_version
    if kubelet is None or version is None or kubelet.problem or kubelet.overridden_by:
        return None
    return None if Release("kubelet", version).has("pause_flag_does_nothing") else kubelet.flag(PAUSE_FLAG)


@dataclass(frozen=True)
class SetPauseImage:
    """Pull the image first, and then configure the runtime to use it."""

    image: str

    def apply(self, change_set: ChangeSet) -> None:
        runtime = _working_runtime(change_set)
        if imageref.parse(self.image) is None:
            raise CannotRepair(f"{self.image} is not an image reference")
        flag = None if runtime.dockershim else gc_protection_flag(change_set.host)
        stale_flag = flag is not None and not same_image(flag.value, self.image)
        if self._is_used(change_set) and not stale_flag:
            return
        PullImage(self.image).apply(change_set)
        if not self._is_used(change_set) and not runtime.dockershim:
            edits = self._edits(change_set, runtime)
            change_set.edit(
                edits, f"set {runtime.title}'s pause image to {self.image} {_where(edits)}", restart="runtime"
            )
        if stale_flag or (runtime.dockershim and not self._is_used(change_set)):
            SetKubeletFlags(present=((PAUSE_FLAG, self.image),)).apply(change_set)
        if not self._is_used(change_set):
            raise CannotRepair(f"the edit would not make {runtime.title} use {self.image}: set it by hand")
        if pinning.takes_pin_label(runtime):
            PinImage(self.image).apply(change_set)

    def _is_used(self, change_set: ChangeSet) -> bool:
        runtimes = (
            runtime for runtime in (change_set.node.runtime, change_set.node.next_runtime) if runtime and runtime.usable
        )
        used = [
            each.sandbox_image is not None and same_image(each.sandbox_image.value, self.image) for each in runtimes
        ]
        return bool(used) and all(used)

    def _edits(self, change_set: ChangeSet, runtime: Runtime) -> Edits:
        if runtime.name == "docker":
            return set_flag(change_set.files, runtime.unit, PAUSE_FLAG, self.image)
        daemon = find_daemon(change_set.evidence, runtime.name)
        if runtime.name == "cri-o":
            return crio.set_pause_image(change_set.files, daemon, self.image)
        releases = containerd_releases(change_set, daemon)
        edits = containerd.set_pause_image(change_set.files, daemon, releases, self.image)
        return under_etc(change_set.evidence, releases[0], edits)


def _working_runtime(change_set: ChangeSet) -> Runtime:
    runtime = change_set.node.runtime
    if runtime is None:
        raise CannotRepair("no container runtime was found")
    if not runtime.usable:
        why = runtime.problem.message if runtime.problem else "its CRI is switched off"
        raise CannotRepair(f"the files of {runtime.title} are left alone: {why}")
    return runtime


def _where(edits: Edits) -> str:
    written = [path for path, content in edits.items() if content is not None]
    removed = [path for path, content in edits.items() if content is None]
    parts = [f"in {', '.join(written)}"] if written else []
    return ", ".join(parts + [f"removing the backup {path}" for path in removed])
