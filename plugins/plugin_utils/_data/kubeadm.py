# SPDX-License-Identifier: GPL-3.0-or-later
"""The constants that are built into each kubeadm release."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

from .._base.version import MinorVersion, Version, known
from .facts import holds
from .load import load


@dataclass(frozen=True)
class KubeadmRelease:
    """The patch releases of kubeadm, from `first` to `last`, that share these constants."""

    first: Version
    last: Version | None  # None: the whole minor, with its patches unchecked
    pause: str
    coredns: str | None
    etcd: str
    default_repository: str
    coredns_nested: str
    config_api: tuple[str, ...] | None = None
    arch_suffix: bool = False

    def pause_image(self, repository: str, arch: str) -> str:
        """The pause image lost its architecture a minor before the others did."""
        suffix = f"-{arch}" if self.arch_suffix and holds("kubeadm", "pause_name_has_architecture", self.first) else ""
        return f"{repository}/pause{suffix}:{self.pause}"

    def covers(self, version: Version) -> bool:
        """Whether the etcd and CoreDNS tags, which change between patches, are known for this very patch."""
        return self.first.release <= version.release and (self.last is None or version.release <= self.last.release)


@cache
def _by_minor_version() -> dict[MinorVersion, list[KubeadmRelease]]:
    found: dict[MinorVersion, list[KubeadmRelease]] = {}
    for row in sorted(load("kubeadm-images")["releases"], key=lambda row: known(row["from"])):
        found.setdefault(known(row["from"]).minor_version, []).append(
            KubeadmRelease(
                first=known(row["from"]),
                last=known(row["to"]) if row["to"] else None,
                pause=row["pause"],
                coredns=row["coredns"],
                etcd=row["etcd"],
                default_repository=row["default_repository"],
                coredns_nested=row["coredns_nested"],
                config_api=tuple(row["config_api"]) if row["config_api"] else None,
                arch_suffix=row.get("arch_suffix", False),
            )
        )
    return found


def release(version: Version) -> KubeadmRelease | None:
    """The row of this patch, else the nearest of its minor. None for a minor that the data lacks."""
    rows = _by_minor_version().get(version.minor_version)
    if not rows:
        return None
    return next((row for row in reversed(rows) if row.first.release <= version.release), rows[0])


def newest_patch(minor_version: MinorVersion) -> Version | None:
    rows = _by_minor_version().get(minor_version)
    return (rows[-1].last or rows[-1].first) if rows else None


def newest_minor_version() -> MinorVersion:
    return max(_by_minor_version())


def is_newer_than_data(version: Version) -> bool:
    """Whether this minor, or this patch of a known minor, came after the data."""
    row = release(version)
    return version.minor_version > newest_minor_version() if row is None else not row.covers(version)
