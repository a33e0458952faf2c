# SPDX-License-Identifier: GPL-3.0-or-later
"""Read and move dnf's version locks: the plugin's list of dnf 4, and the TOML file of dnf 5."""

from __future__ import annotations

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from ..._base.errors import CannotRepair
from ..._base.text import encode
from ..._model.files import Edits, Files
from .dnf import main_section, matches
from .entry import Span, text_of

_PLUGIN = "/etc/dnf/plugins/versionlock.conf"
_TOML = "/etc/dnf/versionlock.toml"

# yum's way, with the epoch first, locks nothing under dnf: it reads as another name here too.
_LOCK = re.compile(r"^[ \t]*(([^#!\s]\S{0,80}?)-(?:\d+:)?\d\S*)", re.M)
_TABLE = re.compile(r"^[ \t]*\[\[[ \t]*packages[ \t]*\]\]", re.M)
_CONDITION = re.compile(r"\[\[[ \t]*packages\.conditions[ \t]*\]\][^\[]*|\{[^{}]*\}")


def is_locked(files: Files, name: str, newer: str) -> bool:
    """Whether a lock on the package shuts out `newer`, a later version."""
    locks = [match[1] for match in _LOCK.finditer(_lock_list(files)[1]) if fnmatchcase(name, match[2])]
    if locks and not any(matches(name, newer, lock) for lock in locks):
        return True
    return any(_exact_values(text_of(files, _TOML), name))


def move_locks(files: Files, release: str, versions: dict[str, str | None]) -> Edits:
    """Lock the packages that are locked to `release` instead. `versions` has their full versions, where known."""
    path, listing = _lock_list(files)
    rpm_version = release.replace("-", "~")

    def moved(match: re.Match[str]) -> str:
        name = match[2]
        if name not in versions or matches(name, versions[name] or f"{rpm_version}-0", match[1]):
            return match[0]
        return match[0].replace(match[1], f"{name}-0:{rpm_version}-*.*")

    document = text_of(files, _TOML)
    for name, version in versions.items():
        for start, end in reversed(list(_exact_values(document, name))):
            if version is None:
                raise CannotRepair(f"the lock in {_TOML} needs the package's revision: allow lockstep_probe_packages")
            document = document[:start] + (version if ":" in version else f"0:{version}") + document[end:]
    texts = {path: _LOCK.sub(moved, listing), _TOML: document}
    return {path: encode(text) for path, text in texts.items() if text}


def _lock_list(files: Files) -> tuple[str, str]:
    plugin = main_section(files, _PLUGIN)
    path = plugin.value("locklist") if plugin and plugin.enabled else ""
    return path, text_of(files, path) if path else ""


def _exact_values(document: str, name: str) -> Iterator[Span]:
    """Where the conditions that `dnf5 versionlock add` writes for a package have their version."""
    starts = [match.start() for match in _TABLE.finditer(document)]
    for start, end in zip(starts, [*starts[1:], len(document)], strict=False):
        table = _string(document, "name", (start, end))
        for condition in _CONDITION.finditer(document, start, end) if table and table[1] == name else ():
            key, comparator, value = (
                _string(document, one, condition.span()) for one in ("key", "comparator", "value")
            )
            if key and comparator and value and (key[1], comparator[1]) == ("evr", "="):
                yield value.span(1)


def _string(document: str, key: str, span: Span) -> re.Match[str] | None:
    return re.compile(rf"""(?:^|[{{,])[ \t]*{key}[ \t]*=[ \t]*["']([^"'\n]*)""", re.M).search(document, *span)
