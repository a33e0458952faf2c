# SPDX-License-Identifier: GPL-3.0-or-later
"""The free space on a host's file systems. Sizes are in bytes."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Space:
    """A directory, and the file system that holds it."""

    directory: str
    device: int = 0  # equal for directories on one file system
    size: int = 0  # 0 where the file system gives none
    free: int = 0
    error: str | None = None


@dataclass(frozen=True)
class Disks:
    """A directory is None where the host has no such thing, or its runtime does not name it."""

    kubeadm_tmp: Space | None = None
    etcd: Space | None = None
    kubelet: Space | None = None
    images: Space | None = None
    programs: Space | None = None
    package_cache: Space | None = None
    backups: Space | None = None
    etcd_size: int = 0  # of a static pod's data directory
    kubeadm_backups: dict[str, int] = field(default_factory=dict)  # by directory
    snapshots: Space | None = None  # where snapshots of etcd go
