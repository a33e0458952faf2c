# SPDX-License-Identifier: GPL-3.0-or-later
"""What would stop the drains of an upgrade, and kubeadm's own writes. An `object` is as `Pod shop/cache`."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Obstacle:
    cause: str  # a key of RULES in module_utils/_cluster/_drain_rules.py
    node: str
    object: str | None = None
    detail: str = ""
    pods: list[str] = field(default_factory=list)  # the first few


@dataclass(frozen=True)
class Drains:
    selectors: dict[str, str] = field(default_factory=dict)  # each Node that was asked about, with its --pod-selector
    obstacles: list[Obstacle] = field(default_factory=list)  # also those that a flag allows


@dataclass(frozen=True)
class Refusal:
    writes: list[str]
    detail: str
    object: str | None = None  # that refuses them
    certain: bool = True  # False: the dry run had no answer


@dataclass(frozen=True)
class Webhook:
    """One that fails closed, and that a drain depends on."""

    object: str
    name: str
    service: str
    node: str | None = None  # which has all its ready backends; None if there is no backend
