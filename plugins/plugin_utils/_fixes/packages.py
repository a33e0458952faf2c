# SPDX-License-Identifier: GPL-3.0-or-later
"""Install a version of the Kubernetes packages, and guard them against routine updates."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ...module_utils._packaging._dpkg import is_release
from ...module_utils._packaging._packages import NAMES
from .._base import version as _version
from .._base.errors import BadInput, CannotRepair, present
from .._base.version import Version
from .._model.packages import Packages
from .._policy.packages.guards import check_not_ahead, check_starts
from .._policy.packages.package_source import add_excludes, switch_source
from .._policy.packages.skew import running_version
from .._policy.packages.supply import Need, refusal, to_move, why_by_hand
from .._read.packages.locks import move_locks
from .._read.packages.sources import View, read_sources, switched_off, views
from .draft import Draft, Json
from .foresee import foresee


@dataclass(frozen=True)
class InstallVersion:
    """Those of `names` that are installed get this version. kubeadm and kubectl alone may lead the API server."""

    version: Version | str
    names: tuple[str, ...] = NAMES

    def apply(self, draft: Draft) -> None:
        version = _version.known(str(self.version))
        packages = _packages_of(draft)
        if not packages.installed.keys() & self.names:
            raise CannotRepair(f"{' and '.join(self.names)} did not come from a package: install {version} by hand")
        names = to_move(packages, version, self.names)
        if "kubelet" in self.names:
            _plan_restart(draft, version, installing="kubelet" in names)
        if names:
            _plan_install(draft, packages, Need(version, names))
        _hold(draft, moved=names)


@dataclass(frozen=True)
class HoldPackages:
    """With apt-mark, or with an exclude for dnf."""

    def apply(self, draft: Draft) -> None:
        _packages_of(draft)
        _hold(draft, moved=())


def _packages_of(draft: Draft) -> Packages:
    if not draft.node.live:
        raise CannotRepair("packages cannot be changed under lockstep_root: run this against the host itself")
    reason = why_by_hand(draft.host)
    if reason or draft.node.packages is None:
        raise CannotRepair(f"{reason}, so it is left as it is")
    return draft.node.packages


def _plan_restart(draft: Draft, version: Version, installing: bool) -> None:
    """A kubelet that is installed already and does not run yet is restarted with the same care."""
    running = running_version(draft.host)
    if not installing and running in (None, version):
        return
    check_not_ahead(draft.host, version)
    check_starts(draft.host, version)
    today = running or draft.host.kubelet_version
    if draft.node.kubeadm.joined and (today is None or today.series != version.series):
        draft.needs_drain = True
    draft.restarts.add("kubelet")
    if not installing:
        draft.changes.append(f"restart the kubelet as {version}")
        foresee(draft, version, ("kubelet",))


def _plan_install(draft: Draft, packages: Packages, need: Need) -> None:
    version, minor = need.version, need.version.short
    change = _change(draft, packages)
    if change["version"] not in (None, str(version)):
        raise CannotRepair(f"this run installs {change['version']} already: run again for {version}")
    if reason := refusal(packages, need) or (packages.unread.message if packages.unread else None):
        raise CannotRepair(reason)
    if packages.unfinished and not draft.node.interrupted:
        unfinished = ", ".join(packages.unfinished)
        raise CannotRepair(f"{packages.manager} has not finished installing {unfinished}: let it finish first")
    previous = change["previous"] | {name: packages.installed[name] for name in need.names}
    try:
        earlier = _earlier_views(draft, packages.manager, previous)
        edits = switch_source(draft.files, packages.manager, minor, draft.host.options.package_repository)
    except BadInput as error:
        raise CannotRepair(str(error)) from None
    draft.edit(edits, f"switch the package source to {minor}")
    sources = read_sources(draft.files, packages.manager)
    if packages.manager == "dnf":
        offered = {name: _newest_revision(packages, name, version) for name in need.names}
        draft.edit(move_locks(draft.files, str(version), offered), f"move the version locks to {version}")
    known = [entry.name for entry in sources.kubernetes]
    draft.package_change = change | {
        "version": str(version),
        "previous": previous,
        "earlier": earlier,
        "enable": switched_off(sources, minor),
        "lift": ["main", *known] if known else ["all", "*"],
    }
    draft.changes.append(f"install {', '.join(need.names)} {version}")
    foresee(draft, version, need.names)


def _hold(draft: Draft, moved: tuple[str, ...]) -> None:
    """The source may now offer a kubelet that is too new. A pin would draw a package that was moved back again."""
    packages = present(draft.node.packages)
    loose = (
        [] if "kubelet" in packages.guarded else [name for name in packages.installed if name not in packages.guarded]
    )
    if packages.manager == "dnf":
        if loose:
            draft.edit(add_excludes(draft.files, loose), f"exclude {', '.join(loose)} from dnf's updates")
        if draft.node.packages and "kubelet" not in draft.node.packages.guarded:
            raise CannotRepair(
                "disable_excludes in /etc/dnf/dnf.conf lets updates past any exclude: use a version lock"
            )
        return
    names = loose + [name for name in moved if name in packages.guarded and name not in packages.held]
    if names:
        change = _change(draft, packages)
        draft.package_change = change | {"hold": change["hold"] + names}
        draft.changes.append(f"hold {', '.join(names)}")
        foresee(draft, held=tuple(names))


def _change(draft: Draft, packages: Packages) -> Json:
    """See module_utils/_packaging/_package_change.py. Copies of a draft share it, so it is replaced and never altered."""
    return draft.package_change or {
        "manager": packages.manager,
        "version": None,
        "previous": {},
        "held": list(packages.held),
        "hold": [],
        "earlier": [],
        "enable": [],
        "lift": [],
    }


def _earlier_views(draft: Draft, manager: str, previous: dict[str, str]) -> list[View]:
    """Where the installed versions may be had again. Today's source need not be the one that they came from."""
    files = draft.original.files
    found: list[View] = []
    for minor in sorted({version.short for text in previous.values() if (version := _version.parse(text))}):
        for template in dict.fromkeys((None, draft.host.options.package_repository)):
            switched = files.with_edits(switch_source(files, manager, minor, template))
            found += [view for view in views(read_sources(switched, manager), minor)[:1] if view not in found]
    return found


def _newest_revision(packages: Packages, name: str, version: Version) -> str | None:
    offer = packages.offers.get(version.short)
    revisions = [one for one in (offer.versions.get(name, []) if offer else []) if is_release(one, str(version))]
    return max(revisions, key=lambda one: [int(number) for number in re.findall(r"\d{1,9}", one)], default=None)
