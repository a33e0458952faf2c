# SPDX-License-Identifier: GPL-3.0-or-later
"""What a kubespray run would give a host."""

from __future__ import annotations

from dataclasses import dataclass, field

from .base import Flag, Gate, Setting


@dataclass(frozen=True)
class Kubespray:
    """Sources are inventory files; a setting without one is the checkout's default."""

    release: str | None = None  # None: no checkout is at hand
    version: Setting | None = None
    repository: Setting | None = None
    pause_image: Setting | None = None
    runtime: Setting | None = None
    kubelet_flags: list[Flag] = field(default_factory=list)
    gates: list[Gate] = field(default_factory=list)
