# SPDX-License-Identifier: GPL-3.0-or-later
"""Change the Kubernetes packages of a node. `plugin_utils/_fixes/packages.py` plans the change."""

import contextlib
import json
import os
import shutil
import time
from typing import TYPE_CHECKING, Any, Dict, List

from .. import _disk
from .._common._process import NodeError
from .._common._types import Json
from .._host import _fs
from . import _dpkg, _package_backup
from ._package_offers import of_release, tool_of
from ._package_tools import Edits, disk_errors, when_idle

if TYPE_CHECKING:
    from .._common._protocol import PackageChange


WORK = "/var/cache/lockstep/packages"
FRESH_SECONDS = 6 * 3600  # longer than any drain; older downloads may lack what the packages need by now
_READY = WORK + "/ready"


def examine(change: "PackageChange") -> List[str]:
    """Wait for the package manager, raise what would stop the change, and return the packages to move."""
    tool = tool_of(change["manager"])
    now = _when_idle(tool, change)
    for name, previous in change["previous"].items():
        version = now.get(name, {}).get("version", "")
        if version != previous and not _dpkg.is_release(version, change["version"]):
            raise NodeError(f"the {name} package has changed since the audit read it: run again")
    names = _to_move(tool, change)
    if names:
        tool.require_consistent()
        # A binary is unpacked beside the one that it replaces. Both versions, packed, take no more than one binary.
        sizes = {path: os.path.getsize(path) for name in names for path in _binary(now[name])}
        needs = {WORK: 0 if _is_downloaded(change) else sum(sizes.values())}
        for path, size in sizes.items():
            needs[os.path.dirname(path)] = needs.get(os.path.dirname(path), 0) + size
        _disk.require_room(needs, "the new packages")
    return names


def download(change: "PackageChange", names: List[str], edits: Edits) -> None:
    """Download the new packages, and keep what `restore` needs. `edits` are those not yet on the disk."""
    if names:
        tool = tool_of(change["manager"])
        _package_backup.keep(tool, change, WORK)
        tool.download(change, names, WORK, edits)
        with disk_errors(f"write to {WORK}"), open(_READY, "w") as stream:
            stream.write(_stamp(change))


def prepare(change: "PackageChange") -> None:
    """Get ready for `install`, with what was downloaded before the drain. The sources on disk must be the new ones."""
    names = examine(change)
    if not _is_downloaded(change):
        download(change, names, {})


def install(change: "PackageChange") -> None:
    tool = tool_of(change["manager"])
    _when_idle(tool, change)
    try:
        names = _to_move(tool, change)
        if names:
            tool.install(change, names, WORK)
        missed = _to_move(tool, change)
        if missed:
            raise NodeError(
                f"{change['manager']} reported no error, but {', '.join(missed)} is not {change['version']}"
            )
    finally:
        tool.set_holds(hold=change["held"] + change["hold"], release=[])


def restore(change: "PackageChange") -> None:
    """Put the previous packages and holds back, from any point of `install`, with no package source."""
    tool = tool_of(change["manager"])
    try:
        now = _fully_installed(tool, change)
        moved = [name for name, previous in change["previous"].items() if now.get(name) != previous]
        if moved:
            _package_backup.put_back(tool, change, moved, WORK)
    finally:
        tool.set_holds(hold=change["held"], release=[name for name in change["hold"] if name not in change["held"]])


def discard() -> None:
    """Remove the downloads, once the transaction is over. Otherwise the next `prepare` does."""
    shutil.rmtree(WORK, ignore_errors=True)


def _when_idle(tool: Any, change: "PackageChange") -> Dict[str, Json]:
    return when_idle(tool.LOCKS, lambda: tool.installed(list(change["previous"])) if change["previous"] else {})


def _binary(package: Json) -> List[str]:
    return [package["program"]] if os.path.isfile(package["program"] or "") else []


def _is_downloaded(change: "PackageChange") -> bool:
    with contextlib.suppress(OSError), open(_READY) as stream:
        return stream.read() == _stamp(change) and time.time() - os.path.getmtime(_READY) < FRESH_SECONDS
    return False


def _stamp(change: "PackageChange") -> str:
    return _fs.digest(json.dumps([change["version"], change["previous"]], sort_keys=True).encode())


def _fully_installed(tool: Any, change: "PackageChange") -> Dict[str, str]:
    found = tool.installed(list(change["previous"])) if change["previous"] else {}
    return {name: package["version"] for name, package in found.items() if package["whole"]}


def _to_move(tool: Any, change: "PackageChange") -> List[str]:
    now = _fully_installed(tool, change)
    return [name for name in change["previous"] if not of_release([now.get(name, "")], change["version"])]
