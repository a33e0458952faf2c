# SPDX-License-Identifier: GPL-3.0-or-later
"""The container runtime that a kubelet uses."""

from __future__ import annotations

from dataclasses import dataclass, field

from .base import Problem, Setting


@dataclass(frozen=True)
class Runtime:
    """What the files give at the next start, and how the running daemon differs."""

    name: str  # containerd, cri-o or docker
    version: str | None = None
    unit: str = ""  # the service that reads the pause image: containerd, crio, cri-docker, or kubelet for dockershim
    binary: str | None = None
    endpoint: str | None = None  # None under dockershim
    loads: bool | None = True  # None: could not be learned
    cri_enabled: bool | None = True
    problem: Problem | None = None
    sandbox_image: Setting | None = None
    cgroup_driver: Setting | None = None
    files: list[str] = field(default_factory=list)  # in the order of loading
    pending: Problem | None = None  # an edit that the running daemon has not taken

    @property
    def usable(self) -> bool:
        """False hides the host's other runtime and pause checks."""
        return bool(self.loads and self.cri_enabled)
