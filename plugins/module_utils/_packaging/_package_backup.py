# SPDX-License-Identifier: GPL-3.0-or-later
"""Keep the way back from a package change: the previous packages or, where no source has them, their binaries."""

import os
import shutil
from typing import TYPE_CHECKING, Any, List

from .._common._process import NodeError
from ._package_tools import disk_errors

if TYPE_CHECKING:
    from .._common._protocol import PackageChange


def keep(tool: Any, change: "PackageChange", work: str) -> None:
    now = tool.installed(list(change["previous"]))
    previous = change["previous"]
    untouched = [name for name in previous if now[name]["whole"] and now[name]["version"] == previous[name]]
    with disk_errors(f"keep the installed packages in {work}"):
        # After an install that was cut off, what is kept already is the only way back.
        if len(untouched) == len(previous):
            shutil.rmtree(work, ignore_errors=True)
        os.makedirs(work, exist_ok=True)
        wanted = {name: previous[name] for name in untouched}
        for source_set in change["earlier"]:
            lacking = {
                name: version
                for name, version in wanted.items()
                if not os.path.exists(_package(tool, work, name, version))
            }
            for name, path in tool.fetch(source_set, lacking, change["enable"]) if lacking else ():
                _copy(path, _package(tool, work, name, wanted[name]))
        for name, version in wanted.items():
            if now[name]["program"] and not os.path.exists(_package(tool, work, name, version)):
                _copy(now[name]["program"], _binary(work, name, version))


def put_back(tool: Any, change: "PackageChange", names: List[str], work: str) -> None:
    previous = change["previous"]
    kept = {name: _package(tool, work, name, previous[name]) for name in names}
    lacking = [name for name in names if not os.path.exists(kept[name])]
    if len(lacking) < len(names):
        tool.install_files([kept[name] for name in names if name not in lacking])
    if not lacking:
        return
    now = tool.installed(lacking)
    for name in lacking:
        binary = _binary(work, name, previous[name])
        if not os.path.exists(binary) or not now.get(name, {}).get("program"):
            raise NodeError(f"no copy of {name} {previous[name]} is in {work}: install that version by hand")
        with disk_errors(f"put {name} back"):
            _copy(binary, now[name]["program"])
    listed = ", ".join(f"{name} {previous[name]}" for name in lacking)
    raise NodeError(
        f"no source has {listed} any more: the binaries are back, but {change['manager']} still lists the new version; "
        "install one version or the other by hand"
    )


def _package(tool: Any, work: str, name: str, version: str) -> str:
    return f"{work}/{name}_{version}{tool.SUFFIX}"


def _binary(work: str, name: str, version: str) -> str:
    return f"{work}/{name}_{version}.program"


def _copy(source: str, target: str) -> None:
    """The target appears complete or not at all. One that exists keeps its security label."""
    part = target + ".lockstep-part"
    try:
        shutil.copy(source, part)
        if os.path.exists(target):
            shutil.copystat(target, part)
        os.replace(part, target)
    finally:
        if os.path.exists(part):
            os.unlink(part)
