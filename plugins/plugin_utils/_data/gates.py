# SPDX-License-Identifier: GPL-3.0-or-later
"""Feature gates that no release has, and gates that need others."""

from __future__ import annotations

from collections.abc import Mapping
from difflib import get_close_matches

from .._base.version import MinorVersion, known
from . import components
from .load import load

_WHOLE_STAGES = {"alpha": "AllAlpha", "beta": "AllBeta"}


def is_unknown(name: str, minor_version: MinorVersion) -> bool:
    """Whether the data has every gate of this minor version, and no release has this one."""
    data = load("component-flags")
    is_whole = known(data["gates_whole_from"]).minor_version <= minor_version <= components.newest_minor_version()
    return is_whole and name not in data["feature_gates"] and name not in _WHOLE_STAGES.values()


def nearest(name: str) -> str | None:
    return next(iter(get_close_matches(name, load("component-flags")["feature_gates"], 1, 0.85)), None)


def unmet_needs(given: Mapping[str, bool], minor_version: MinorVersion) -> dict[str, list[str]]:
    """With these gates set on one component: each gate that is off, and those that are on and need it."""
    unmet: dict[str, list[str]] = {}
    for name, needs in load("component-flags")["gate_needs"].items():
        for needed in needs if _is_on(name, given, minor_version) else ():
            if _is_on(needed, given, minor_version) is False:
                unmet.setdefault(needed, []).append(name)
    return unmet


def deciding(name: str, given: Mapping[str, bool], minor_version: MinorVersion) -> str | None:
    """Which of the given gates sets this one: itself, AllAlpha or AllBeta."""
    whole = _WHOLE_STAGES.get((_stage(name, minor_version) or "").partition(" ")[0])
    return next((one for one in (name, whole) if one in given), None)


def _stage(name: str, minor_version: MinorVersion) -> str | None:
    stages: dict[str, str] = load("component-flags")["gate_stages"][name]
    return next((stages[first] for first in reversed(stages) if known(first).minor_version <= minor_version), None)


def _is_on(name: str, given: Mapping[str, bool], minor_version: MinorVersion) -> bool | None:
    """None if the gate or its value is refused by itself, or if this minor version does not compare gates."""
    stage = _stage(name, minor_version)
    if stage is None or minor_version > components.newest_minor_version():
        return None
    setter = deciding(name, given, minor_version)
    enabled = given[setter] if setter else stage.endswith("on")
    return None if components.gate_refusal("kubelet", name, enabled, minor_version) else enabled
