# SPDX-License-Identifier: GPL-3.0-or-later
"""Versions as Kubernetes, its vendors, deb and rpm spell them."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache, total_ordering

import packaging.version

MinorVersion = tuple[int, int]

_VERSION = re.compile(
    r"(?:\d+:)?v?(\d{1,4})\.(\d{1,4})(?:\.(\d{1,4}))?(?:[-~]((?:alpha|beta|rc)\.?\d{0,4}))?(?:[-+~.]\S*)?", re.ASCII
)


@total_ordering
@dataclass(frozen=True)
class Version:
    """A release. Vendor suffixes and package revisions are dropped: they never change what it can do."""

    major: int
    minor: int
    patch: int = 0
    pre: str = ""

    @property
    def minor_version(self) -> MinorVersion:
        return (self.major, self.minor)

    @property
    def release(self) -> tuple[int, int, int]:
        return (self.major, self.minor, self.patch)

    @property
    def short(self) -> str:
        return f"{self.major}.{self.minor}"

    @cached_property
    def _order(self) -> packaging.version.Version:
        return packaging.version.Version(str(self))

    def __lt__(self, other: Version) -> bool:
        return self._order < other._order

    def __str__(self) -> str:
        return f"{self.short}.{self.patch}" + (f"-{self.pre}" if self.pre else "")


@lru_cache(maxsize=1024)
def parse(text: str | None) -> Version | None:
    """Return the release that `text` names, or None if it names none. A bare minor has patch 0."""
    match = _VERSION.fullmatch((text or "").strip())
    if not match:
        return None
    major, minor, patch, pre = match.groups()
    return Version(int(major), int(minor), int(patch or 0), pre or "")


def known(text: str) -> Version:
    """Parse a version of our own data."""
    version = parse(text)
    if version is None:
        raise ValueError(f"not a version: {text!r}")
    return version
