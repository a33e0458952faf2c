# SPDX-License-Identifier: GPL-3.0-or-later
"""Find the first version at which a flag or a feature gate keeps a component from starting."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from .._base.version import MinorVersion, Version, known
from .._data import components
from .._data.components import Refusal
from .._data.load import HOW_TO_ADD
from .._fixes.diagnostic import Diagnostic
from .._model.base import Flag
from .._model.fleet import Host
from .._policy.kubelet_steps import next_minor


@dataclass(frozen=True)
class Incompatibility:
    refusal: Refusal
    minor_version: MinorVersion  # the first version in question that refuses it
    today: bool
    later: bool  # only one minor after the target

    @property
    def minor(self) -> str:
        return "{}.{}".format(*self.minor_version)


def first_incompatibility(
    host: Host, today: Version | None, refusal: Callable[[MinorVersion], Refusal | None]
) -> Incompatibility | None:
    """`today` is the version that reads the setting now, or None if it takes effect only with the next step."""
    target = host.wanted.target
    coming = target or max(filter(None, (today, host.cluster.version)), default=None)
    if today and (found := refusal(today.minor_version)):
        return Incompatibility(found, today.minor_version, today=True, later=False)
    if coming is None:
        return None
    # Without a target, a kubelet that lags behind its cluster is in no danger until somebody moves it.
    for minor_version, later in (
        (coming.minor_version, target is None and today is not None),
        (next_minor(coming.minor_version), True),
    ):
        found = refusal(minor_version)
        if found and not (found.reason == "not-yet" and later):
            return Incompatibility(found, minor_version, today=False, later=later)
    return None


def may_remove(host: Host, today: Version | None, refusal: Callable[[MinorVersion], Refusal | None]) -> bool:
    """Remove only what the target refuses. With no target, go by the older of the component and the cluster."""
    goal = host.wanted.target or min(filter(None, (today, host.cluster.version)), default=None)
    return goal is not None and refusal(goal.minor_version) is not None


def flag_text(component: str, flag: Flag, incompatibility: Incompatibility) -> str:
    """The flag as a finding shows it. If only some items of its value are refused, it lists those."""
    if components.flag_refusal(component, flag.name, incompatibility.minor_version):
        return f"--{flag.name}"
    gone = components.removed_values(component, flag.name, flag.value or "")
    return f"--{flag.name}=" + ",".join(
        item for item, minor in gone.items() if known(minor).minor_version <= incompatibility.minor_version
    )


def since(refusal: Refusal) -> str:
    return f"new in {refusal.minor}" if refusal.reason == "not-yet" else f"{refusal.reason} in {refusal.minor}"


def beyond_data(host: Host, what: str) -> Diagnostic | None:
    target = host.wanted.target
    if target is None or target.minor_version <= components.newest_minor_version():
        return None
    summary = f"it is not known which {what} Kubernetes {target.short} has removed"
    return Diagnostic("unknown", summary, f"To find out, {HOW_TO_ADD}.")


def api_server_version(host: Host) -> Version | None:
    return host.cluster.api_servers.get(host.name) or host.cluster.version
