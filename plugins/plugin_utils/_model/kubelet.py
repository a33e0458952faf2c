# SPDX-License-Identifier: GPL-3.0-or-later
"""The kubelet, as systemd would start it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from .base import Flag, Gate, Problem, Process, Setting, Source


@dataclass(frozen=True)
class Kubelet:
    version: str | None = None  # of the binary that the unit starts, as it prints it, without the `v`
    binary: str | None = None
    layout: str = "kubeadm"  # kubeadm, kubespray or other
    args: list[str] = field(default_factory=list)  # without the program, secrets masked
    flags: list[Flag] = field(default_factory=list)
    config_file: str | None = None
    config: dict[str, Any] = field(default_factory=dict)  # --config with --config-dir laid over it
    kubeconfig: str | None = None
    static_pod_folder: str | None = None
    endpoint: Setting | None = None  # None under dockershim, or where nothing says yet
    cgroup_driver: Setting | None = None
    gates: list[Gate] = field(default_factory=list)
    problem: Problem | None = None
    overridden_by: Source | None = None  # the drop-in whose ExecStart loses kubeadm's arguments
    running: Process | None = None
    pending: Problem | None = None  # an edit that the running kubelet has not taken

    def flag(self, name: str) -> Flag | None:
        """The occurrence that wins."""
        return next((flag for flag in reversed(self.flags) if flag.name == name), None)
