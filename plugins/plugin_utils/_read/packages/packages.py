# SPDX-License-Identifier: GPL-3.0-or-later
"""Interpret what the package manager knows of kubelet, kubeadm and kubectl."""

from __future__ import annotations

import re

from ....module_utils._packaging import _dpkg
from ....module_utils._packaging._packages import NAMES
from ..._base.shapes import Json
from ..._model.base import Problem
from ..._model.evidence import Evidence
from ..._model.files import Files
from ..._model.packages import Packages, Repository
from ..masking import mask_sources
from . import apt, dnf, locks
from .entry import Sources, text_of
from .sources import read_sources

_PATCH = re.compile(r"^((?:\d+:)?\d+\.\d+\.)(\d{1,4})")


def read_packages(evidence: Evidence) -> Packages | None:
    """None where none of them is installed from a package. Under lockstep_root, only dpkg is read."""
    files = evidence.files
    answer = evidence.ask("packages") if evidence.live else _from_dpkg_status(files)
    if not answer:
        return None
    if "error" in answer:
        return Packages("", problem=Problem(answer["error"], certain=False))
    manager, found = answer["manager"], answer["packages"]
    sources = Sources() if manager == "rpm" else read_sources(files, manager)
    return Packages(
        manager,
        installed={name: package["version"] for name, package in found.items()},
        files={name: package["program"] for name, package in found.items() if package["program"]},
        links=[path for package in found.values() for path in package.get("paths", [])[1:]],
        held=[name for name, package in found.items() if package["held"]],
        guarded=[name for name, package in found.items() if _is_guarded(files, manager, sources, name, package)],
        unfinished=[name for name, package in found.items() if not package["whole"]],
        repositories=[
            Repository(shown_url(entry.url), entry.source, max(entry.minors, default=None))
            for entry in sources.kubernetes
        ],
        unread=sources.problem,
    )


def shown_url(url: str) -> str:
    """As it may be saved and shown."""
    return mask_sources(url.encode("utf-8", "replace").decode())


def _from_dpkg_status(files: Files) -> Json | None:
    found = _dpkg.parse_status(files.get(_dpkg.STATUS).data, NAMES)
    for name, package in found.items():
        package["program"] = _dpkg.program_in(text_of(files, _dpkg.list_path(name)), name)
    return {"manager": "apt", "packages": found} if found else None


def _is_guarded(files: Files, manager: str, sources: Sources, name: str, package: Json) -> bool:
    # A hold is tested against the next patch, which is what a routine update would bring.
    newer = _PATCH.sub(lambda match: f"{match[1]}{int(match[2]) + 1}", package["version"])
    if manager == "apt":
        return package["held"] or apt.is_pinned(files, name, package["version"], newer)
    # The locks come first: a repair has to move them, so they must be read.
    return manager == "dnf" and (locks.is_locked(files, name, newer) or dnf.is_excluded(files, sources, name, newer))
