# SPDX-License-Identifier: GPL-3.0-or-later
"""The steps by which a cluster reaches a target that is several minor versions ahead."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from .._base.version import Version

# Where a step's patch release comes from. With the last two there is none, and one is assumed in order to judge it.
Origin = Literal["target", "package-source", "stored", "api-server", "kubespray", "not-asked", "not-offered"]


@dataclass(frozen=True)
class Step:
    version: Version
    origin: Origin
    done: bool = False
    kubespray: tuple[Version, ...] = ()  # the releases to go through, of which the last installs `version`

    @property
    def is_exact(self) -> bool:
        return self.origin not in ("not-asked", "not-offered")

    def __str__(self) -> str:
        return str(self.version) if self.is_exact else self.version.short


@dataclass(frozen=True)
class StoredRoute:
    """What kubeadm_upgrade keeps on each control-plane host, so that a run that is resumed goes the same way."""

    steps: list[str]  # the last is the target
    done: int  # how many of them
    written_at: float  # by the controller's clock; the latest of a cluster's copies counts
