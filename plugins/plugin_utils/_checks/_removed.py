# SPDX-License-Identifier: GPL-3.0-or-later
"""When a flag or a feature gate that some minor refuses will bite."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from .._base.version import Series, Version, known
from .._data import components
from .._data.components import Refusal
from .._data.load import HOW_TO_ADD
from .._fixes.issue import Issue
from .._model.base import Flag
from .._model.fleet import Host
from .._policy.kubelet_steps import next_minor


@dataclass(frozen=True)
class Bite:
    refusal: Refusal
    series: Series  # the first version in question that refuses it
    today: bool
    later: bool  # only one minor after the target

    @property
    def minor(self) -> str:
        return "{}.{}".format(*self.series)


def first_bite(host: Host, today: Version | None, refusal: Callable[[Series], Refusal | None]) -> Bite | None:
    """`today` is the version that reads the setting now, or None if it takes effect only with the next step."""
    target = host.wanted.target
    coming = target or max(filter(None, (today, host.cluster.version)), default=None)
    if today and (found := refusal(today.series)):
        return Bite(found, today.series, today=True, later=False)
    if coming is None:
        return None
    # Without a target, a kubelet that lags behind its cluster is in no danger until somebody moves it.
    for series, later in ((coming.series, target is None and today is not None), (next_minor(coming.series), True)):
        found = refusal(series)
        if found and not (found.reason == "not-yet" and later):
            return Bite(found, series, today=False, later=later)
    return None


def may_remove(host: Host, today: Version | None, refusal: Callable[[Series], Refusal | None]) -> bool:
    """Only what the target refuses. With no target, the version that reads it now, unless that has to go back."""
    goal = host.wanted.target or min(filter(None, (today, host.cluster.version)), default=None)
    return goal is not None and refusal(goal.series) is not None


def flag_refusal(component: str, flag: Flag, series: Series) -> Refusal | None:
    """For the flag itself, or for an item of its value."""
    gone = sorted(map(known, components.removed_values(component, flag.name, flag.value or "").values()))
    by_value = Refusal("removed", gone[0].short) if gone and gone[0].series <= series else None
    return components.flag_refusal(component, flag.name, series) or by_value


def flag_words(component: str, flag: Flag, bite: Bite) -> str:
    """The flag, with the items of its value where they are the trouble."""
    if components.flag_refusal(component, flag.name, bite.series):
        return f"--{flag.name}"
    gone = components.removed_values(component, flag.name, flag.value or "")
    return f"--{flag.name}=" + ",".join(item for item, minor in gone.items() if known(minor).series <= bite.series)


def since(refusal: Refusal) -> str:
    return f"new in {refusal.minor}" if refusal.reason == "not-yet" else f"{refusal.reason} in {refusal.minor}"


def beyond_data(host: Host, what: str) -> Issue | None:
    target = host.wanted.target
    if target is None or target.series <= components.newest_series():
        return None
    summary = f"it is not known which {what} Kubernetes {target.short} has removed"
    return Issue("unknown", summary, f"To know, {HOW_TO_ADD}.")


def api_server_version(host: Host) -> Version | None:
    return host.cluster.api_servers.get(host.name) or host.cluster.version
