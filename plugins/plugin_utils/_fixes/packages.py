# SPDX-License-Identifier: GPL-3.0-or-later
"""Install a version of the Kubernetes packages, and protect them from routine updates."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ...module_utils._packaging._dpkg import is_release
from ...module_utils._packaging._packages import NAMES
from .._base import version as _version
from .._base.errors import BadInput, CannotRepair, present
from .._base.shapes import Json
from .._base.version import Version
from .._model.packages import Packages
from .._policy.packages.package_source import add_excludes, switch_source
from .._policy.packages.refusals import check_not_too_new, check_starts
from .._policy.packages.skew import running_version
from .._policy.packages.supply import Need, refusal, to_move, why_by_hand
from .._read.packages.locks import move_locks
from .._read.packages.sources import SourceSet, disabled_repositories, read_sources, source_sets
from .change_set import ChangeSet
from .simulate import simulate


@dataclass(frozen=True)
class InstallVersion:
    """Move the installed packages among `names` to this version. The kubelet may not be newer than the API server."""

    version: Version | str
    names: tuple[str, ...] = NAMES

    def apply(self, change_set: ChangeSet) -> None:
        version = _version.known(str(self.version))
        packages = _packages_of(change_set)
        if not packages.installed.keys() & self.names:
            raise CannotRepair(f"{' and '.join(self.names)} did not come from a package: install {version} by hand")
        names = to_move(packages, version, self.names)
        if "kubelet" in self.names:
            _plan_restart(change_set, version, installing="kubelet" in names)
        if names:
            _plan_install(change_set, packages, Need(version, names))
        _hold(change_set, moved=names)


@dataclass(frozen=True)
class HoldPackages:
    """Keep routine updates from changing the packages, with apt-mark or with an exclude for dnf."""

    def apply(self, change_set: ChangeSet) -> None:
        _packages_of(change_set)
        _hold(change_set, moved=())


def _packages_of(change_set: ChangeSet) -> Packages:
    if not change_set.node.live:
        raise CannotRepair("packages cannot be changed under lockstep_root: run this against the host itself")
    reason = why_by_hand(change_set.host)
    if reason or change_set.node.packages is None:
        raise CannotRepair(f"{reason}, so it is left as it is")
    return change_set.node.packages


def _plan_restart(change_set: ChangeSet, version: Version, installing: bool) -> None:
    """The same conditions apply when the new kubelet is installed already and only needs a restart."""
    running = running_version(change_set.host)
    if not installing and running in (None, version):
        return
    check_not_too_new(change_set.host, version)
    check_starts(change_set.host, version)
    today = running or change_set.host.kubelet_version
    if change_set.node.kubeadm.joined and (today is None or today.minor_version != version.minor_version):
        change_set.needs_drain = True
    change_set.restarts.add("kubelet")
    if not installing:
        change_set.changes.append(f"restart the kubelet as {version}")
        simulate(change_set, version, ("kubelet",))


def _plan_install(change_set: ChangeSet, packages: Packages, need: Need) -> None:
    version, minor = need.version, need.version.short
    change = _change(change_set, packages)
    if change["version"] not in (None, str(version)):
        raise CannotRepair(f"this run installs {change['version']} already: run again for {version}")
    if reason := refusal(packages, need) or (packages.unread.message if packages.unread else None):
        raise CannotRepair(reason)
    if packages.unfinished and not change_set.node.interrupted:
        unfinished = ", ".join(packages.unfinished)
        raise CannotRepair(f"{packages.manager} has not finished installing {unfinished}: let it finish first")
    previous = change["previous"] | {name: packages.installed[name] for name in need.names}
    try:
        earlier = _earlier_sources(change_set, packages.manager, previous)
        edits = switch_source(change_set.files, packages.manager, minor, change_set.host.options.package_repository)
    except BadInput as error:
        raise CannotRepair(str(error)) from None
    change_set.edit(edits, f"switch the package source to {minor}")
    sources = read_sources(change_set.files, packages.manager)
    if packages.manager == "dnf":
        offered = {name: _newest_revision(packages, name, version) for name in need.names}
        change_set.edit(move_locks(change_set.files, str(version), offered), f"move the version locks to {version}")
    known = [entry.name for entry in sources.kubernetes]
    change_set.package_change = change | {
        "version": str(version),
        "previous": previous,
        "earlier": earlier,
        "enable": disabled_repositories(sources, minor),
        "lift": ["main", *known] if known else ["all", "*"],
    }
    change_set.changes.append(f"install {', '.join(need.names)} {version}")
    simulate(change_set, version, need.names)


def _hold(change_set: ChangeSet, moved: tuple[str, ...]) -> None:
    """The source may now offer a kubelet that is too new, and an apt pin would move a package back again."""
    packages = present(change_set.node.packages)
    loose = (
        [] if "kubelet" in packages.guarded else [name for name in packages.installed if name not in packages.guarded]
    )
    if packages.manager == "dnf":
        if loose:
            change_set.edit(add_excludes(change_set.files, loose), f"exclude {', '.join(loose)} from dnf's updates")
        if change_set.node.packages and "kubelet" not in change_set.node.packages.guarded:
            raise CannotRepair(
                "disable_excludes in /etc/dnf/dnf.conf lets updates past any exclude: use a version lock"
            )
        return
    names = loose + [name for name in moved if name in packages.guarded and name not in packages.held]
    if names:
        change = _change(change_set, packages)
        change_set.package_change = change | {"hold": change["hold"] + names}
        change_set.changes.append(f"hold {', '.join(names)}")
        simulate(change_set, held=tuple(names))


def _change(change_set: ChangeSet, packages: Packages) -> Json:
    """The request for the node's _package_change.py. Copies of a change set share it, so never alter it in place."""
    return change_set.package_change or {
        "manager": packages.manager,
        "version": None,
        "previous": {},
        "held": list(packages.held),
        "hold": [],
        "earlier": [],
        "enable": [],
        "lift": [],
    }


def _earlier_sources(change_set: ChangeSet, manager: str, previous: dict[str, str]) -> list[SourceSet]:
    """The sources from which a rollback could reinstall today's versions, which may not be today's source."""
    files = change_set.original.files
    found: list[SourceSet] = []
    for minor in sorted({version.short for text in previous.values() if (version := _version.parse(text))}):
        for template in dict.fromkeys((None, change_set.host.options.package_repository)):
            switched = files.with_edits(switch_source(files, manager, minor, template))
            found += [one for one in source_sets(read_sources(switched, manager), minor)[:1] if one not in found]
    return found


def _newest_revision(packages: Packages, name: str, version: Version) -> str | None:
    offer = packages.offers.get(version.short)
    revisions = [one for one in (offer.versions.get(name, []) if offer else []) if is_release(one, str(version))]
    return max(revisions, key=lambda one: [int(number) for number in re.findall(r"\d{1,9}", one)], default=None)
