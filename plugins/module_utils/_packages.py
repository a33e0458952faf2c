# SPDX-License-Identifier: GPL-3.0-or-later
"""Report and change the Kubernetes packages of a node.

A `change` is made by plugin_utils/_fixes/packages.py. It may hold a source's login, so it is never shown:

    manager    apt or dnf
    version    the release to install, such as 1.33.4; None if there are only holds to set
    previous   by name, the full version that each package to be moved has now
    held       the packages that apt holds now
    hold       those that it is to hold as well afterwards
    earlier    views in which the previous versions may be found
    enable     dnf: repositories that are switched off and needed
    lift       dnf: the repositories, or `main`, whose excludes are in the way

A `view` is a set of package sources, as file texts by name, that is used in place of the node's own.
"""

import os
from typing import Any, Dict, List, Optional

from . import _dpkg, _rpm
from ._process import PROGRAM_FOLDERS, NodeError, which

Json = Dict[str, Any]

NAMES = ("kubelet", "kubeadm", "kubectl")
WORK = "/var/cache/lockstep/packages"


def collect() -> Optional[Json]:
    """What is installed; None if none of the packages is. It starts no process on Debian, and one on an rpm host."""
    try:
        manager, found = "apt", _dpkg.installed(NAMES)
        if not found:
            found = _rpm.installed(NAMES)
            manager = "dnf" if found and (which("dnf") or which("dnf5")) else "rpm"
    except NodeError as error:
        return {"error": str(error)}
    for name, package in found.items():
        package["paths"] = _ways_to(name, package["program"])
    return {"manager": manager, "packages": found} if found else None


def _ways_to(name: str, program: Optional[str]) -> List[str]:
    """The program's path, and the links to it that a unit may use."""
    if not program:
        return []
    real = os.path.realpath(program)
    others = (os.path.join(folder, name) for folder in PROGRAM_FOLDERS)
    return [program, *(path for path in others if path != program and os.path.realpath(path) == real)]


def probe(request: Json) -> Json:
    """For each minor, the versions that its views offer. A later view is asked only if the earlier ones lack it."""
    tool = _tool(request["manager"])
    reply = {}
    for minor, question in request["minors"].items():
        answers = []
        for view in question["views"]:
            answers.append(tool.offers(view, request["names"], question["enable"]))
            offered = answers[-1]["versions"]
            if all(
                _of_release(offered.get(name, []), one) for name in request["names"] for one in question["releases"]
            ):
                break
        versions = {
            name: sorted({version for answer in answers for version in answer["versions"].get(name, [])})
            for name in request["names"]
        }
        first = answers[0] if answers else {"error": "", "certain": False}
        reply[minor] = dict(first, versions=versions, url=question["url"])
    return reply


def prepare(change: Json) -> None:
    """Download the new packages, and keep what `restore` needs. The sources on disk must be the new ones."""
    from . import _package_backup

    tool = _tool(change["manager"])
    now = tool.installed(list(change["previous"])) if change["previous"] else {}
    for name, previous in change["previous"].items():
        version = now.get(name, {}).get("version", "")
        if version != previous and not _dpkg.is_release(version, change["version"]):
            raise NodeError(f"the {name} package has changed since the audit read it: run again")
    names = _to_move(tool, change)
    if names:
        tool.check_sound()
        _package_backup.keep(tool, change, WORK)
        tool.download(change, names, WORK)


def install(change: Json) -> None:
    tool = _tool(change["manager"])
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


def restore(change: Json) -> None:
    """Put the previous packages and holds back, from any point of `install`, with no package source."""
    from . import _package_backup

    tool = _tool(change["manager"])
    try:
        now = _whole_versions(tool, change)
        moved = [name for name, previous in change["previous"].items() if now.get(name) != previous]
        if moved:
            _package_backup.put_back(tool, change, moved, WORK)
    finally:
        tool.set_holds(hold=change["held"], release=[name for name in change["hold"] if name not in change["held"]])


def discard() -> None:
    """Remove the downloads, once the transaction is over. Otherwise the next `prepare` does."""
    import shutil

    shutil.rmtree(WORK, ignore_errors=True)


def _whole_versions(tool: Any, change: Json) -> Dict[str, str]:
    found = tool.installed(list(change["previous"])) if change["previous"] else {}
    return {name: package["version"] for name, package in found.items() if package["whole"]}


def _to_move(tool: Any, change: Json) -> List[str]:
    now = _whole_versions(tool, change)
    return [name for name in change["previous"] if not _of_release([now.get(name, "")], change["version"])]


def _of_release(versions: List[str], release: str) -> List[str]:
    return [version for version in versions if _dpkg.is_release(version, release)]


def _tool(manager: str) -> Any:
    # Imported late: an audit of a healthy node needs neither.
    from . import _apt, _dnf

    return {"apt": _apt, "dnf": _dnf}[manager]
