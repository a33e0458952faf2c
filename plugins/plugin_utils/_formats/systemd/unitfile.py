# SPDX-License-Identifier: GPL-3.0-or-later
"""Which files make up a systemd service, and the settings in one of them."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass

from ..._base.text import BOM, encode
from ..._model.base import Source
from ..._model.files import Entry, Files
from .envfile import is_utf8
from .traced import Traced

LOCAL_DIRECTORY = "/etc/systemd/system"
SEARCH_PATH = (
    "/etc/systemd/system.control",
    "/run/systemd/system.control",
    "/run/systemd/transient",
    "/run/systemd/generator.early",
    LOCAL_DIRECTORY,
    "/etc/systemd/system.attached",
    "/run/systemd/system",
    "/run/systemd/system.attached",
    "/run/systemd/generator",
    "/usr/local/lib/systemd/system",
    "/lib/systemd/system",
    "/usr/lib/systemd/system",
    "/run/systemd/generator.late",
)

_LINE = re.compile(r"([^\r\n\0]*)(?:(?:\r\n?|\n\r?)\0?|\0|\Z)")
_BLANK = " \t\r\n"


class BadLine(Exception):
    """systemd reads no further in this file."""

    def __init__(self, reason: str, source: Source | None) -> None:
        super().__init__(reason)
        self.source = source


@dataclass(frozen=True)
class Directive:
    section: str
    key: str
    value: Traced
    line: Traced  # with its continuations joined


def find_unit(files: Files, name: str) -> Entry | None:
    for directory in SEARCH_PATH:
        entry = files.get(f"{directory}/{name}.service")
        if entry.kind not in ("missing", "directory") and not _seen_through_lib(entry):
            return entry
    return None


def alias_target(unit: Entry) -> str | None:
    """The service that this unit is another name of."""
    directory, name = posixpath.split(unit.real)
    other = unit.link and directory in SEARCH_PATH and name != posixpath.basename(unit.path)
    return name.removesuffix(".service") if other else None


def drop_in_directories(files: Files, names: list[str]) -> list[Entry]:
    """From the strongest to the weakest. `cri-docker` also takes `cri-.service.d`, and every service `service.d`."""
    paths = [f"{directory}/{stem}.service.d" for name in names for directory in SEARCH_PATH for stem in _stems(name)]
    paths += [f"{directory}/service.d" for directory in SEARCH_PATH]
    return [entry for entry in map(files.get, paths) if entry.kind != "missing" and not _seen_through_lib(entry)]


def drop_ins(directories: list[Entry]) -> list[str]:
    """In the order of their names, whatever the directory. Of equal names, only the strongest directory's is read."""
    found: dict[str, str] = {}
    for directory in directories:
        for name in directory.names:
            if name.endswith(".conf") and not name.startswith("."):
                found.setdefault(name, f"{directory.path}/{name}")
    return [found[name] for name in sorted(found, key=encode)]


def _stems(name: str) -> list[str]:
    return [name, *(name[: index + 1] for index in range(len(name) - 2, 0, -1) if name[index] == "-")]


def _seen_through_lib(entry: Entry) -> bool:
    """Where /lib is a link to /usr/lib, a file goes by the name that its package gives it."""
    return entry.path.startswith("/lib/") and not entry.link and entry.real == f"/usr{entry.path}"


def directives(file: Traced) -> Iterator[Directive]:
    section = ""
    for line in _lines(file):
        if not is_utf8(line.value):
            raise BadLine("bytes that are not UTF-8", line.source)
        if line.value.startswith("["):
            if not line.value.endswith("]") or re.search(r"""[\0-\x1f\x7f"'\\]""", line.value):
                raise BadLine("a broken section header", line.source)
            section = line.value[1:-1]
        elif (equals := line.value.find("=")) > 0:
            yield Directive(section, line.value[:equals].rstrip(_BLANK), line.cut(equals + 1).strip(_BLANK), line)


def _lines(file: Traced) -> Iterator[Traced]:
    """Logical lines. A comment may stand in the middle of one; a blank after the backslash ends it."""
    parts: list[Traced] = []
    seen_mark = False
    for match in _LINE.finditer(file.value):
        text, (start, end) = match[1], match.span(1)
        if text.lstrip(_BLANK).startswith(("#", ";")) or not (text or parts):
            continue
        if text.startswith(BOM) and not seen_mark:
            start, seen_mark = start + 1, True
        if (len(text) - len(text.rstrip("\\"))) % 2:
            parts += [file.cut(start, end - 1), file.cut(end - 1, match.end()).meaning(" ")]
            continue
        yield Traced.join([*parts, file.cut(start, end)]).strip(_BLANK)
        parts = []
