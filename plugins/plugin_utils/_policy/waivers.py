# SPDX-License-Identifier: GPL-3.0-or-later
"""Decide which waiver covers which host."""

from __future__ import annotations

import datetime
from collections.abc import Collection
from dataclasses import replace
from fnmatch import fnmatchcase

from .._base.host_patterns import matches
from .._model.fleet import Host
from .._model.options import Options, Waiver


def waiver_for(check_id: str, host: Host, nodes: Collection[str] = (), api_object: str | None = None) -> Waiver | None:
    """With `nodes` the finding is about those Nodes and only shown on `host`, so each of them must be covered."""
    waivers = [one for one in host.options.ignore if one.check == check_id and not has_expired(one, host.cluster.now)]
    waivers = [one for one in waivers if one.object is None or _names(one.object, api_object)]
    covering = [next((one for one in waivers if _covers(one, name)), None) for name in nodes or [host.name]]
    return covering[0] if all(covering) else None


def _names(pattern: str, api_object: str | None) -> bool:
    """`Pod shop/cache` is named by itself, by `shop/cache`, and by a glob such as `pod shop/*`."""
    if api_object is None:
        return False
    return fnmatchcase((api_object if " " in pattern else api_object.partition(" ")[2]).lower(), pattern.lower())


def _covers(waiver: Waiver, name: str) -> bool:
    return waiver.hosts is None or any(matches(name, pattern) for pattern in waiver.hosts)


def has_expired(waiver: Waiver, now: float) -> bool:
    today = datetime.datetime.fromtimestamp(now, datetime.timezone.utc).date().isoformat()
    return waiver.until is not None and waiver.until < today


def without_ambiguous_groups(name: str, options: Options, hosts: Collection[str], notes: list[str]) -> Options:
    """A name that is both a host's and a group's means the host, which is the narrower of the two."""
    waivers = []
    for waiver in options.ignore:
        if waiver.groups and all(group in hosts for group in waiver.groups):
            note = f"The waiver of {waiver.check} covers the host {waiver.groups[0]}, and not the group of that name."
            notes += [] if note in notes else [note]
            waivers.append(replace(waiver, hosts=[one for one in waiver.hosts or () if one != name], groups=None))
        else:
            waivers.append(waiver)
    return options if waivers == options.ignore else replace(options, ignore=waivers)
