# SPDX-License-Identifier: GPL-3.0-or-later
"""What the user asked of one host."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Waiver:
    check: str
    hosts: list[str] | None = None  # patterns; None is every host
    reason: str | None = None
    until: str | None = None  # the last day, as YYYY-MM-DD
    groups: list[str] | None = field(default=None, compare=False)  # those for which `hosts` has this host's name


@dataclass(frozen=True)
class Options:
    """The `lockstep_*` variables of the same names, validated. The registry login is not kept here."""

    target_version: str | None = None
    image_repository: str | None = None
    pause_image: str | None = None
    kubeadm_config: str | None = None
    kubeadm_options: list[str] | None = None
    kubeadm_apply_options: list[str] | None = None
    kubeadm_patches: str | None = None  # only in reports of 0.1.1
    target_runtime_version: str | None = None
    role: str | None = None
    fail_on: str = "blocker"
    ignore: list[Waiver] = field(default_factory=list)
    fix: list[str] | None = None
    serial: int = 1
    drain: bool = False
    alias_images: bool = False
    package_repository: str | None = None
    kubeconfig: str | None = None
    kubespray_dir: str | None = None
    probe_images: bool = True
    probe_packages: bool = True
    report_dir: str | None = None
    root: str = "/"
    versions: dict[str, str] = field(default_factory=dict)
    from_reports: list[str] = field(default_factory=list)
