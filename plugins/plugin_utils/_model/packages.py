# SPDX-License-Identifier: GPL-3.0-or-later
"""The Kubernetes packages of a host."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Packages:
    manager: str  # apt or dnf
    installed: dict[str, str] = field(default_factory=dict)  # name to version, of kubelet, kubeadm and kubectl
    files: dict[str, str] = field(default_factory=dict)  # name to the program that the package owns
