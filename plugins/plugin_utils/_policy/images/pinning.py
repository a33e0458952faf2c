# SPDX-License-Identifier: GPL-3.0-or-later
"""Which runtimes can mark an image so that the kubelet's garbage collection does not remove it."""

from __future__ import annotations

from ..._base import version as _version
from ..._model.runtime import Runtime

# The first release that pins, of each line that got it. Every later minor pins too.
FIRST_THAT_PIN = {"containerd": ("1.6.22", "1.7.3"), "cri-o": ("1.28.0",)}


def pins(runtime: Runtime) -> bool | None:
    """Whether this version reports pinned images. None where its version does not tell."""
    version = _version.parse(runtime.version)
    if version is None or runtime.name not in FIRST_THAT_PIN:
        return None
    firsts = [_version.known(first) for first in FIRST_THAT_PIN[runtime.name]]
    first = next((first for first in firsts if first.minor_version == version.minor_version), firsts[-1])
    return version.release >= first.release


def takes_pin_label(runtime: Runtime) -> bool:
    """Whether any image can be pinned at once. CRI-O pins only what its configuration names."""
    return runtime.name == "containerd" and pins(runtime) is not False
