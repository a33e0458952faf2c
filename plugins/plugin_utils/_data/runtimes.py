# SPDX-License-Identifier: GPL-3.0-or-later
"""What each release of a runtime, and of the kubelet towards it, has built in."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from typing import Any

from .._base.version import MinorVersion, Version, known
from .facts import first_releases, holds
from .load import load


@dataclass(frozen=True)
class Release:
    """One release of a runtime, or of the kubelet."""

    program: str  # containerd, cri-o, docker, cri-dockerd or kubelet
    version: Version

    def has(self, behaviour: str) -> bool:
        """Whether it behaves in a way that release-facts.json names."""
        return holds(self.program, behaviour, self.version)

    @property
    def pause_image(self) -> str | None:
        """The built-in default. None for a minor that the data lacks."""
        runs = load("runtime-defaults")[self.program].get(self.version.short, [])
        return next(
            (run["image"] for run in reversed(runs) if known(run["from"]).release <= self.version.release), None
        )

    @property
    def newer_than_data(self) -> bool:
        return self.version.minor_version > releases(self.program)[-1].version.minor_version

    @property
    def newest_config_version(self) -> int:
        """The newest `version` that containerd accepts in its config file."""
        steps = load("runtime-rules")["newest_config_version"].items()
        return int(max((newest for first, newest in steps if known(first).release <= self.version.release), default=2))

    @property
    def keys(self) -> dict[str, Any]:
        """The types of the keys that containerd or CRI-O knows."""
        return _containerd_keys(self.version.minor_version) if self.program == "containerd" else _keys(self.program)


@dataclass(frozen=True)
class KernelRule:
    oldest: Version
    refused_at: tuple[str, ...]  # of `init` (with `join`) and `upgrade`; elsewhere kubeadm warns at most


def first_with(program: str, behaviour: str) -> Version:
    return first_releases(program, behaviour)[0]


@cache
def releases(program: str) -> list[Release]:
    """The newest known patch of each minor, oldest first."""
    lasts = (runs[-1] for runs in load("runtime-defaults")[program].values())
    return [Release(program, version) for version in sorted(known(run.get("to", run["from"])) for run in lasts)]


def kernel_rule(kubeadm: MinorVersion) -> KernelRule:
    rows = load("runtime-rules")["kernels"]
    row = next((row for row in reversed(rows) if known(row["from"]).minor_version <= kubeadm), rows[0])
    return KernelRule(known(row["oldest"]), tuple(row["refused_at"]))


def _keys(program: str) -> dict[str, Any]:
    keys: dict[str, Any] = load("runtime-keys")[program]
    return keys


@cache
def _containerd_keys(minor_version: MinorVersion) -> dict[str, Any]:
    rows = {known(minor).minor_version: row for minor, row in _keys("containerd").items()}
    minor_version = max(minor_version, min(rows))
    keys: dict[str, Any] = {}
    for first in sorted(rows):
        if first[0] == minor_version[0] and first <= minor_version:
            keys = _joined(keys, rows[first])
    return keys


def _joined(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    return old | {key: _joined(old.get(key, {}), kind) if isinstance(kind, dict) else kind for key, kind in new.items()}
