# SPDX-License-Identifier: GPL-3.0-or-later
"""Ask whether a release of a program behaves in a way that release-facts.json names."""

from __future__ import annotations

from .._base.version import MinorVersion, Version, known
from .load import load


def holds(program: str, fact: str, version: Version | MinorVersion | None) -> bool:
    """False if the version is unknown. A pre-release counts as its release, and a minor version as its patch 0."""
    row = load("release-facts")[program][fact]
    if version is None:
        return False
    version = version if isinstance(version, Version) else Version(*version)
    if "before" in row and version.release >= known(row["before"]).release:
        return False
    firsts = first_releases(program, fact)
    of_this_minor = [first for first in firsts if first.minor_version == version.minor_version]
    return not firsts or version.release >= (of_this_minor or firsts)[-1].release


def first_releases(program: str, fact: str) -> list[Version]:
    """The first release of each minor version that got the behaviour, oldest first."""
    return [known(first) for first in load("release-facts")[program][fact].get("from", ())]
