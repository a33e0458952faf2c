# SPDX-License-Identifier: GPL-3.0-or-later
"""Which flags and feature gates each Kubernetes release accepts. A name that the data lacks may be valid."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from .._base.version import MinorVersion, Version, known
from .load import load

# The data begins here, so a name that starts here may be any age.
_OLDEST: MinorVersion = (1, 17)


@dataclass(frozen=True)
class Refusal:
    """Why a minor does not start with a flag or a gate."""

    reason: Literal["removed", "not-yet", "locked", "unknown", "needed"]
    minor: str  # in which it was removed, added or locked


@dataclass(frozen=True)
class FlagsFileEdit:
    """What `kubeadm upgrade` to one minor does to kubeadm-flags.env."""

    takes_out: str
    parses: bool = True
    into_instance_config: bool = False
    empty_fails_before: str | None = None

    def fails_on_empty(self, kubeadm: Version) -> bool:
        return self.empty_fails_before is not None and kubeadm.release < known(self.empty_fails_before).release


def _data() -> Any:
    return load("component-flags")


@cache
def newest_minor_version() -> MinorVersion:
    return max(known(version).minor_version for version in (*_data()["run"], *_data()["source_minors"]))


@cache
def kubelet_flag_types() -> dict[str, str]:
    """By name: bool, int, float, duration, or string for all that takes any other value."""
    return {name: kind for kind, names in _data()["kubelet_flag_types"].items() for name in names}


@cache
def kubelet_choices() -> dict[str, dict[str, Any]]:
    """The fields that take one of a few `values`, by their dotted path. The managers' default policies come first."""
    return dict(_data()["kubelet_choices"])


@cache
def flags_file_edits() -> dict[MinorVersion, FlagsFileEdit]:
    return {known(minor).minor_version: FlagsFileEdit(**row) for minor, row in _data()["kubeadm_flags_file"].items()}


def knows_flag(component: str, name: str) -> bool:
    return name in _data()["flags"].get(component, {})


def flag_refusal(component: str, name: str, minor_version: MinorVersion) -> Refusal | None:
    return _refusal(_data()["flags"].get(component, {}).get(name.replace("_", "-")), minor_version)


def removed_values(component: str, name: str, value: str) -> dict[str, str]:
    """The items of a flag's value that some minor rejects, each with the first such minor."""
    gone = _data()["removed_values"].get(component, {}).get(name, {})
    # An item of --runtime-config is GROUP/VERSION[/RESOURCE][=VALUE], and its version counts even if it is false.
    items = ("/".join(item.partition("=")[0].strip().split("/")[:2]) for item in value.split(","))
    return {item: gone[item] for item in items if item in gone}


def kubelet_depends_on(name: str, minor_version: MinorVersion, dockershim: bool) -> bool:
    """Whether a kubelet of this minor stops doing its job without a flag that a later one rejects."""
    row = _data()["kubelet_flags_in_use"].get(name)
    return (
        row is not None
        and minor_version < known(row["until"]).minor_version
        and (dockershim or not row.get("dockershim"))
    )


def is_kubeadms_own(name: str) -> bool:
    """Whether kubeadm wrote this control-plane flag unasked, and so drops it in time."""
    return name in _data()["generated_by_kubeadm"]


def gate_refusal(component: str, name: str, enabled: bool, minor_version: MinorVersion) -> Refusal | None:
    row = _data()["feature_gates"].get(name)
    exception = {"component": component, "minor": "{}.{}".format(*minor_version), "also_accepts": name}
    if row is None or exception in _data()["gate_exceptions"]:
        return None
    if refusal := _refusal(row, minor_version):
        return refusal
    if row.get("locked", enabled) != enabled and minor_version >= known(row["locked_from"]).minor_version:
        return Refusal("locked", row["locked_from"])
    return None


def _refusal(row: dict[str, Any] | None, minor_version: MinorVersion) -> Refusal | None:
    if row is None:
        return None
    if row["gone"] and minor_version >= known(row["gone"]).minor_version:
        return Refusal("removed", row["gone"])
    if max(minor_version, _OLDEST) < known(row["first"]).minor_version:
        return Refusal("not-yet", row["first"])
    return None
