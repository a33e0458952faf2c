# SPDX-License-Identifier: GPL-3.0-or-later
"""Which extraArgs keep a release of etcd from starting."""

from __future__ import annotations

from collections.abc import Mapping
from fnmatch import fnmatchcase

from .._base.version import Version, known
from .load import load


def is_kubeadms_own(name: str) -> bool:
    data = load("component-flags")["etcd_flags"]
    return name in data["kubeadm_wrote"] or name in data["kubeadm_writes"]


def refusal(name: str, extra_args: Mapping[str, str], etcd: Version) -> str | None:
    """Why etcd refuses one of the extraArgs, in a few words. kubeadm adds its own flags unless they are given."""
    data = load("component-flags")["etcd_flags"]

    def reached(minor: str) -> bool:
        return known(minor).minor_version <= etcd.minor_version

    for pattern, minor in data["gone"].items():
        if reached(minor) and (fnmatchcase(name, pattern) or pattern == f"{name}={extra_args[name]}"):
            return f"removed in {minor}"
    if name in data["first"] and not reached(data["first"][name]):
        return f"new in {data['first'][name]}"
    if not (name.startswith("experimental-") and reached(data["new_forms_from"])):
        return None
    flags, new = {**data["kubeadm_writes"], **extra_args}, name.removeprefix("experimental-")
    if new in flags:
        return f"it also gets the new form, --{new}"
    gate = data["gates"].get(name)
    is_set = any(item.partition("=")[0].strip() == gate for item in flags["feature-gates"].split(","))
    return f"it also gets the new form, the gate {gate}" if is_set else None
