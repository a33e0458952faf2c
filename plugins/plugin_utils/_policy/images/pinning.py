# SPDX-License-Identifier: GPL-3.0-or-later
"""Which runtimes can mark an image so that the kubelet's garbage collection does not remove it."""

from __future__ import annotations

from ..._base import version as _version
from ..._data.facts import holds
from ..._model.runtime import Runtime


def pins(runtime: Runtime) -> bool | None:
    """Whether this version of the runtime reports pinned images. None if that is not known."""
    version = _version.parse(runtime.version)
    if version is None or runtime.name not in ("containerd", "cri-o"):
        return None
    return holds(runtime.name, "pins_pause_image", version)


def takes_pin_label(runtime: Runtime) -> bool:
    """Whether any image can be pinned at once. CRI-O pins only what its configuration names."""
    return runtime.name == "containerd" and pins(runtime) is not False
