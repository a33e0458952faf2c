# SPDX-License-Identifier: GPL-3.0-or-later
"""A value, and where it was written down."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

_OBJECT_KINDS: tuple[Literal["ConfigMap", "Deployment", "Node"], ...] = ("ConfigMap", "Deployment", "Node")


@dataclass(frozen=True)
class Source:
    """A path as the node sees it, an inventory file on the controller, or an object: `ConfigMap NAMESPACE/NAME`."""

    file: str
    line: int | None = None

    @property
    def kind(self) -> Literal["file", "ConfigMap", "Deployment", "Node"]:
        """An object in the cluster has its kind as the first word of `file`."""
        return next((kind for kind in _OBJECT_KINDS if self.file.startswith(f"{kind} ")), "file")

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


@dataclass(frozen=True)
class Setting:
    value: str
    source: Source | None = None  # None: a built-in default


@dataclass(frozen=True)
class Problem:
    """Why a program would not start (certain), or why we do not know. It never quotes a file's text."""

    message: str
    source: Source | None = None
    certain: bool = True


@dataclass(frozen=True)
class Flag:
    name: str  # without the leading dashes, and with `-` for `_`
    value: str | None = None
    source: Source | None = None


@dataclass(frozen=True)
class Gate:
    component: str  # kubelet, kube-apiserver, kube-controller-manager, kube-scheduler or kube-proxy
    name: str
    enabled: bool
    source: Source | None = None


@dataclass(frozen=True)
class Process:
    """The main process of a running service."""

    started_at: float
    binary: str
    args: list[str] = field(default_factory=list)
    version: str | None = None
