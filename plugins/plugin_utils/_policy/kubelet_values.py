# SPDX-License-Identifier: GPL-3.0-or-later
"""The values that a kubelet has today and after an upgrade, and those that it refuses."""

from __future__ import annotations

import re

from .._base.secrets import MASK
from .._base.version import MinorVersion, known
from .._data import components
from .._data.components import Refusal
from .._data.facts import holds
from .._data.load import load
from .._model.base import Flag, Setting, Source
from .._model.fleet import Host
from . import kubeadm_step

STORED = Source("ConfigMap kube-system/kubelet-config")

_NAME = r"[A-Za-z0-9](?:[-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?"
_PART = r"[a-z0-9](?:[-a-z0-9]*[a-z0-9])?"
_LABEL = re.compile(rf"(?:(?=[^/]{{1,253}}/){_PART}(?:\.{_PART})*/)?{_NAME}=(?:{_NAME})?")


def written_by_upgrade(host: Host) -> dict[str, Setting]:
    """The settings with a fixed set of values that an upgrade would change. An empty value is the default."""
    return {
        one.setting: Setting(one.stored or "", STORED)
        for one in kubeadm_step.drift(host)
        if one.component == "kubelet"
        and one.setting in components.kubelet_choices()
        and not kubeadm_step.is_overridden(host, one)
    }


def choice_refusal(name: str, value: str, minor_version: MinorVersion) -> Refusal | None:
    row = components.kubelet_choices()[name]
    if gone := row.get("gone", {}).get(value):
        return Refusal("removed", gone) if known(gone).minor_version <= minor_version else None
    is_known = minor_version <= components.newest_minor_version()
    return Refusal("unknown", "") if is_known and value and value not in row["values"] else None


def swap_refusal(behavior: str, cgroup_version: int | None, minor_version: MinorVersion) -> Refusal | None:
    """It does not matter whether the host has swap."""
    refused = behavior == "LimitedSwap" and cgroup_version == 1
    return (
        Refusal("unknown", "") if refused and holds("kubelet", "limited_swap_needs_cgroup_v2", minor_version) else None
    )


def labels(flags: list[Flag]) -> dict[str, Setting]:
    """Repeated --node-labels add up, and a name needs no value."""
    return {
        item.partition("=")[0].strip(): Setting(item.partition("=")[2].strip(), flag.source)
        for flag in flags
        if flag.name == "node-labels"
        for item in (flag.value or "").split(",")
        if item and MASK not in item
    }


def is_malformed(name: str, value: str) -> bool:
    return not _LABEL.fullmatch(f"{name}={value}")


def label_refusal(name: str, value: str, minor_version: MinorVersion) -> Refusal | None:
    data = load("component-flags")["kubelet_labels"]
    prefix = name.partition("/")[0] if "/" in name else ""
    is_reserved, is_open = (any(f".{prefix}".endswith(f".{one}") for one in data[key]) for key in ("reserved", "open"))
    is_refused = is_malformed(name, value) or (is_reserved and not is_open and name not in data["allowed"])
    return (
        Refusal("removed", data["from"]) if is_refused and known(data["from"]).minor_version <= minor_version else None
    )
