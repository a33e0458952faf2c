# SPDX-License-Identifier: GPL-3.0-or-later
"""Read apt's sources, in one-line and deb822 form, and its pins."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from ..._model.base import Problem, Source
from ..._model.files import Files
from .entry import SourceEntry, Sources, Span, line_at, text_of

DIRECTORY = "/etc/apt/sources.list.d"

_FILE_NAME = re.compile(r"[\w:-][\w.:-]*", re.ASCII)
_LINE = re.compile(r"^[ \t\r]*([^#\s][^\n]*)", re.M)
_ONE_LINE = re.compile(
    r"""(?P<type>deb|deb-src)[ \t]+(?:\[[^\]]*\][ \t]*)?(?P<url>cdrom:\[[^\]]*\]\S*|[^\s\[#][^\s#]*)
    [ \t]+(?P<suite>[^\s#]+)(?P<components>(?:[ \t]+[^\s#]+)*)""",
    re.X,
)
_FIELD = re.compile(r"([^\s:]+)[ \t]*:[ \t]*")
_NO = ("no", "false", "without", "off", "disable", "0")
_DEFAULT_PRIORITY = 500


def read_sources(files: Files) -> Sources:
    sources = Sources()
    for path in ("/etc/apt/sources.list", *_parts(files, DIRECTORY, (".list", ".sources"), sources)):
        read = _read_deb822 if path.endswith(".sources") else _read_lines
        read(path, text_of(files, path, sources), sources)
    return sources


def is_pinned(files: Files, name: str, installed: str, newer: str) -> bool:
    """Whether apt's preferences keep `newer`, a later patch, from replacing the installed version."""
    pins = list(_pins(files, name))

    def priority(version: str) -> int:
        return next((value for pattern, value in pins if _matches(version, pattern)), _DEFAULT_PRIORITY)

    return priority(newer) < 0 or priority(newer) < priority(installed)


def _pins(files: Files, name: str) -> Iterator[tuple[str, int]]:
    for path in ("/etc/apt/preferences", *_parts(files, "/etc/apt/preferences.d", (".pref", ""), Sources())):
        document = text_of(files, path)
        for _, fields in _stanzas(document):
            package, pin, priority = (_value(document, fields, key) for key in ("package", "pin", "pin-priority"))
            kind, _, pattern = pin.partition(" ")
            if package == "*" or not any(_matches(name, word) for word in package.split()):
                continue
            # A pin by origin or release gives every patch of a source the same priority.
            if re.fullmatch(r"[-+]?\d{1,9}", priority) and (kind.lower() == "version" or int(priority) < 0):
                yield pattern if kind.lower() == "version" else "*", int(priority)


def _matches(text: str, pattern: str) -> bool:
    if len(pattern) > 2 and pattern[0] == pattern[-1] == "/":
        # Only plain alternatives are run: a free expression could take for ever.
        plain = re.fullmatch(r"[\w^$|()\\.-]{1,80}(?:\.\*)?\$?", pattern[1:-1])
        try:
            return bool(plain and pattern.count("(") <= 3 and re.search(pattern[1:-1], text, re.I))
        except re.error:
            return False
    return fnmatchcase(text, pattern)


def _parts(files: Files, directory: str, suffixes: tuple[str, ...], sources: Sources) -> list[str]:
    text_of(files, directory, sources)
    names = (name for name in files.get(directory).names if _FILE_NAME.fullmatch(name))
    return [f"{directory}/{name}" for name in names if posixpath.splitext(name)[1] in suffixes]


def _read_lines(path: str, document: str, sources: Sources) -> None:
    for line in _LINE.finditer(document):
        match = _ONE_LINE.match(document, *line.span(1))
        if not match or not _is_complete(match["url"], match["suite"], match["components"]):
            sources.note(_malformed(path, document, line.start(1)))
        elif match["type"] == "deb":
            places = {place: match.span(place) for place in ("url", "suite", "components")}
            sources.entries.append(SourceEntry("list", path, document, match.span(), places))


def _read_deb822(path: str, document: str, sources: Sources) -> None:
    for span, fields in _stanzas(document):
        types, urls, suites, components, enabled = (
            _value(document, fields, key) for key in ("types", "uris", "suites", "components", "enabled")
        )
        if "types" not in fields or not set(types.split()) <= {"deb", "deb-src"}:
            sources.note(_malformed(path, document, span[0]))
        elif enabled.lower() in _NO:
            continue
        elif not suites or not all(_is_complete(urls, suite, components) for suite in suites.split()):
            sources.note(_malformed(path, document, span[0]))
        elif "deb" in types.split():
            keys = {"url": "uris", "suite": "suites", "components": "components"}
            places = {place: fields[key] for place, key in keys.items() if key in fields}
            sources.entries.append(SourceEntry("sources", path, document, span, places))


def _is_complete(url: str, suite: str, components: str) -> bool:
    """A suite that ends in a slash is a directory, and takes no components; any other needs some."""
    return ":" in url and suite.strip('"').endswith("/") != bool(components)


def _malformed(path: str, document: str, offset: int) -> Problem:
    source = Source(path, line_at(document, offset))
    return Problem(f"apt cannot read the entry at {source}", source)


def _stanzas(document: str) -> Iterator[tuple[Span, dict[str, Span]]]:
    """Each paragraph, with the place of each field's value."""
    fields: dict[str, Span] = {}
    start = end = offset = 0
    key = ""
    for raw in (*document.split("\n"), ""):
        line = raw.rstrip()
        if not raw.strip("\r"):
            if fields:
                yield (start, end), fields
            fields = {}
        elif line and not line.startswith("#"):
            start, end = start if fields else offset, offset + len(line)
            if line[0] in " \t" and fields:
                first, last = fields[key]
                fields[key] = (first if first < last else end - len(line.lstrip()), end)
            else:
                match = _FIELD.match(line)
                key = match[1].lower() if match else ""
                fields[key] = (offset + match.end() if match else end, end)
        offset += len(raw) + 1


def _value(document: str, fields: dict[str, Span], key: str) -> str:
    start, end = fields.get(key, (0, 0))
    return " ".join(word for line in document[start:end].split("\n") if line[:1] != "#" for word in line.split())
