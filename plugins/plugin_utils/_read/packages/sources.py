# SPDX-License-Identifier: GPL-3.0-or-later
"""A host's package sources, and the part of them that a node is to ask for one minor version."""

from __future__ import annotations

from ..._base.text import encode
from ..._model.files import Files
from . import apt, dnf
from .entry import SourceEntry, Sources

SourceSet = dict[str, str]  # the text of each source, by the name of the file that the node writes it to


def read_sources(files: Files, manager: str) -> Sources:
    return apt.read_sources(files) if manager == "apt" else dnf.read_sources(files)


def serving(sources: Sources, minor: str) -> list[SourceEntry]:
    """The Kubernetes sources that name this minor, else those that name none."""
    found = sources.kubernetes
    return [entry for entry in found if minor in entry.minors] or [entry for entry in found if not entry.minors]


def source_sets(sources: Sources, minor: str) -> list[SourceSet]:
    """First the sources that should have the minor. Then all others: a private mirror may have any name."""
    likely = serving(sources, minor)
    taken = set(map(id, likely))
    others = [entry for entry in sources.entries if entry.enabled and id(entry) not in taken]
    return [_source_set(entries) for entries in (likely, others) if entries]


def disabled_repositories(sources: Sources, minor: str) -> list[str]:
    return [entry.name for entry in serving(sources, minor) if not entry.enabled]


def _source_set(entries: list[SourceEntry]) -> SourceSet:
    texts = (encode(entry.text).decode("utf-8", "replace") + "\n" for entry in entries)
    return {f"{index}.{entry.form}": text for index, (entry, text) in enumerate(zip(entries, texts, strict=True))}
