# SPDX-License-Identifier: GPL-3.0-or-later
"""The Kubernetes packages that a node has installed."""

import os
from typing import Any, Dict, List, Optional

from .._common._process import BINARY_DIRECTORIES, NodeError, which
from .._common._types import Json
from . import _dpkg, _rpm

NAMES = ("kubelet", "kubeadm", "kubectl")
BUSY_SECONDS = 10


def collect() -> Optional[Json]:
    """What is installed; None if none of the packages is. It starts no process on Debian, and one on an rpm host."""
    try:
        manager, found = "apt", _installed_when_idle(_dpkg)
        if not found:
            found = _installed_when_idle(_rpm)
            manager = "dnf" if found and (which("dnf") or which("dnf5")) else "rpm"
    except NodeError as error:
        return {"error": str(error)}
    for name, package in found.items():
        package["paths"] = _paths_to(name, package["program"])
    return {"manager": manager, "packages": found} if found else None


def _installed_when_idle(database: Any) -> Dict[str, Json]:
    """A package that is being installed just now is not one that was left unfinished."""
    found: Dict[str, Json] = database.installed(NAMES)
    if not all(package["whole"] for package in found.values()):
        from ._package_tools import when_idle

        found = when_idle(database.LOCKS, lambda: database.installed(NAMES), BUSY_SECONDS)
    return found


def _paths_to(name: str, binary: Optional[str]) -> List[str]:
    """The binary's path, and the links to it that a unit may use."""
    if not binary:
        return []
    real = os.path.realpath(binary)
    others = (os.path.join(directory, name) for directory in BINARY_DIRECTORIES)
    return [binary, *(path for path in others if path != binary and os.path.realpath(path) == real)]
