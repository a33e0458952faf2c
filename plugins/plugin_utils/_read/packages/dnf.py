# SPDX-License-Identifier: GPL-3.0-or-later
"""Read dnf's repositories and excludes."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase

from ..._base.text import BOM
from ..._model.files import Files
from .entry import SourceEntry, Sources, Span, text_of

DIRECTORY = "/etc/yum.repos.d"
MAIN = "/etc/dnf/dnf.conf"
OVERRIDES = ("/usr/share/dnf5/repos.override.d", "/etc/dnf/repos.override.d")
EXCLUDE_KEYS = ("exclude", "excludepkgs")

_HEADER = re.compile(r"\[([^\]]+)\]")
_KEY = re.compile(r"([^=\s][^=]*)=[ \t]*")
_YES = ("1", "yes", "true", "on")


@dataclass
class Section:
    name: str
    document: str = field(repr=False)
    span: Span
    places: dict[str, Span] = field(default_factory=dict)  # of each key's value

    def value(self, key: str, default: str = "") -> str:
        if key not in self.places:
            return default
        start, end = self.places[key]
        text = self.document[start:end]
        return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'" else text

    def words(self, *keys: str) -> tuple[str, ...]:
        return tuple(word for key in keys for word in self.value(key).replace(",", " ").split())

    @property
    def enabled(self) -> bool:
        return self.value("enabled", "1").lower() in _YES


def sections(document: str) -> list[Section]:
    found: list[Section] = []
    offset = 1 if document.startswith(BOM) else 0
    key = None
    for raw in document[offset:].split("\n"):
        line = raw.rstrip()
        end = offset + len(line)
        if header := _HEADER.match(line):
            found.append(Section(header[1], document, (offset, end)))
            key = None
        elif not found or not line or line[0] in "#;":
            key = None
        elif line[0] in " \t" and key:
            first, last = found[-1].places[key]
            found[-1].places[key] = (first if first < last else end - len(line.lstrip()), end)
        elif match := _KEY.match(line):
            key = match[1].rstrip()
            found[-1].places[key] = (offset + match.end(), end)
        if key:
            found[-1].span = (found[-1].span[0], end)
        offset += len(raw) + 1
    return found


def main_section(files: Files, path: str = MAIN) -> Section | None:
    return next((section for section in sections(text_of(files, path)) if section.name == "main"), None)


def read_sources(files: Files) -> Sources:
    sources = Sources()
    text_of(files, DIRECTORY, sources)
    for path in (
        MAIN,
        *(f"{DIRECTORY}/{name}" for name in files.get(DIRECTORY).names if re.match(r"[^.].*\.repo$", name)),
    ):
        for section in sections(text_of(files, path, sources)):
            urls = [section.places[key] for key in ("baseurl", "metalink", "mirrorlist") if key in section.places]
            if section.name != "main" and urls:
                places = {"url": urls[0]} | {key: section.places[key] for key in ("gpgkey",) if key in section.places}
                excludes = section.words(*EXCLUDE_KEYS)
                entry = SourceEntry(
                    "repo", path, section.document, section.span, places, section.name, section.enabled, excludes
                )
                sources.entries.append(entry)
    _override(files, sources)
    return sources


def _override(files: Files, sources: Sources) -> None:
    """Apply what `dnf5 config-manager setopt` writes. A file in /etc hides the distribution's of the same name."""
    paths = {name: f"{directory}/{name}" for directory in OVERRIDES for name in files.get(directory).names}
    for path in (paths[name] for name in sorted(paths) if name.endswith(".repo")):
        for section in sections(text_of(files, path, sources)):
            for index, entry in enumerate(sources.entries):
                if not fnmatchcase(entry.name, section.name):
                    continue
                enabled = section.enabled if "enabled" in section.places else entry.enabled
                sources.entries[index] = replace(entry, enabled=enabled, excludes=_excludes(entry, section))


def _excludes(entry: SourceEntry, override: Section) -> tuple[str, ...]:
    """An override adds to the list, and an empty one clears it."""
    added = override.words(*EXCLUDE_KEYS)
    return entry.excludes + added if added or not override.places.keys() & EXCLUDE_KEYS else ()


def is_excluded(files: Files, sources: Sources, name: str, newer: str) -> bool:
    """Whether a plain `dnf upgrade` does not see `newer`, a later version of the package."""
    main = main_section(files)
    lifted = main.words("disable_excludes") if main else ()

    def hides(section: str, patterns: Iterable[str]) -> bool:
        return not {section, "all", "*"} & set(lifted) and any(matches(name, newer, one) for one in patterns)

    if main and hides("main", main.words(*EXCLUDE_KEYS)):
        return True
    if sources.kubernetes:
        return all(not entry.enabled or hides(entry.name, entry.excludes) for entry in sources.kubernetes)
    # We do not know which repository has the package; one that excludes it is likely to.
    return any(entry.enabled and hides(entry.name, entry.excludes) for entry in sources.entries)


def matches(name: str, version: str, pattern: str) -> bool:
    """Whether dnf takes a pattern to mean a package. A pattern's architecture is taken to be the host's."""
    epoch, _, rest = version.rpartition(":")
    plain = rest.rpartition("-")[0]
    patterns = (pattern, re.sub(r"\.(?:x86_64|aarch64|ppc64le|s390x|\*)$", "", pattern))
    spellings = (plain, rest, f"{epoch or 0}:{plain}", f"{epoch or 0}:{rest}")
    forms = (name, *(f"{name}-{one}" for one in spellings))
    return any(fnmatchcase(form, one) for form in forms for one in patterns)
