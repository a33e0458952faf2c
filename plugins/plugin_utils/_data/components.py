# SPDX-License-Identifier: GPL-3.0-or-later
"""Which flags and feature gates each minor of Kubernetes accepts. A name that the data lacks may be valid."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from .._version import Series, known
from .load import load

# The data begins here, so a name that starts here may be any age.
_OLDEST: Series = (1, 17)


@dataclass(frozen=True)
class Refusal:
    """Why a minor does not start with a flag or a gate."""

    reason: Literal["removed", "not-yet", "locked"]
    minor: str  # in which it was removed, added or locked


def _data() -> Any:
    return load("component-flags")


@cache
def newest_series() -> Series:
    return max(known(version).series for version in (*_data()["run"], *_data()["source_minors"]))


@cache
def kubelet_flag_types() -> dict[str, str]:
    """By name: bool, int, float, duration, or string for all that takes any other value."""
    return {name: kind for kind, names in _data()["kubelet_flag_types"].items() for name in names}


def flag_refusal(component: str, name: str, series: Series) -> Refusal | None:
    return _refusal(_data()["flags"].get(component, {}).get(name.replace("_", "-")), series)


def gate_refusal(component: str, name: str, enabled: bool, series: Series) -> Refusal | None:
    row = _data()["feature_gates"].get(name)
    exception = {"component": component, "minor": "{}.{}".format(*series), "also_accepts": name}
    if row is None or exception in _data()["gate_exceptions"]:
        return None
    if refusal := _refusal(row, series):
        return refusal
    if row.get("locked", enabled) != enabled and series >= known(row["locked_from"]).series:
        return Refusal("locked", row["locked_from"])
    return None


def _refusal(row: dict[str, Any] | None, series: Series) -> Refusal | None:
    if row is None:
        return None
    if row["gone"] and series >= known(row["gone"]).series:
        return Refusal("removed", row["gone"])
    if max(series, _OLDEST) < known(row["first"]).series:
        return Refusal("not-yet", row["first"])
    return None
