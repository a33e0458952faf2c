# SPDX-License-Identifier: GPL-3.0-or-later
"""systemd's environment files. They look like shell and are not: nothing is expanded, and `export` sets nothing."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ..._model.base import Source
from .traced import Traced

_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
# From systemd 254 a backslash no longer continues a comment. Most nodes run an older one.
_BEFORE_KEY = re.compile(r"(?:[ \t\r\n]+|[#;](?:[^\\\r\n]+|\\.?)*)*", re.S)
_KEY = re.compile(r".[^=\r\n]*")
_BLANKS = re.compile(r"[ \t]*")
_DOUBLE_QUOTED = re.compile(r'(?:[^"\\]+|\\.?)*', re.S)
_UNQUOTED = re.compile(r"(?:[^\\\r\n]+|\\.?)*", re.S)
_ESCAPE = re.compile(r"\\(.?)", re.S)
_NOT_UTF8 = re.compile("[\ud800-\udfff\ufdd0-\ufdef\ufffe\uffff]")


@dataclass(frozen=True)
class Assignment:
    """NAME=value, in an environment file or after `Environment=`."""

    name: str
    value: Traced
    extent: Traced  # all of it as it is written, from the name to the last quote

    @property
    def source(self) -> Source | None:
        return self.extent.source


def is_name(name: str) -> bool:
    return bool(_NAME.fullmatch(name))


def is_utf8(text: str) -> bool:
    """systemd's test, which also refuses Unicode's noncharacters."""
    return text.isascii() or not _NOT_UTF8.search(text)


def assignments(file: Traced) -> Iterator[Assignment]:
    """Every assignment in order, also those whose name is not valid."""
    text, at = file.value, 0
    while (start := _skip(_BEFORE_KEY, text, at)) < len(text):
        at = _skip(_KEY, text, start)
        if text.startswith("=", at):
            name = text[start:at].rstrip(" \t")
            value, at = _value(file, at + 1)
            yield Assignment(name, value, file.cut(start, at))


def _skip(pattern: re.Pattern[str], text: str, at: int) -> int:
    match = pattern.match(text, at)
    return match.end() if match else at


def _value(file: Traced, at: int) -> tuple[Traced, int]:
    """Any number of quoted parts, then at most one bare part, in which quotes are ordinary characters."""
    text = file.value
    parts = []
    while (quote := text[(start := _skip(_BLANKS, text, at)) : start + 1]) in ("'", '"'):
        if quote == "'":
            end = text.find("'", start + 1) % (len(text) + 1)
            parts.append(file.cut(start + 1, end))
        else:
            end = _skip(_DOUBLE_QUOTED, text, start + 1)
            parts += _unescaped(file, start + 1, end, quoted=True)
        at = min(end + 1, len(text))
    end = _skip(_UNQUOTED, text, start)
    if end > start:
        last_escape = max((match.end() for match in _ESCAPE.finditer(text, start, end)), default=start)
        at = last_escape + len(text[last_escape:end].rstrip(" \t"))
        parts += _unescaped(file, start, at, quoted=False)
    return Traced.join(parts), at


def _unescaped(file: Traced, start: int, end: int, quoted: bool) -> Iterator[Traced]:
    for match in _ESCAPE.finditer(file.value, start, end):
        if quoted and match[1] not in '"\\`$\n':
            continue
        yield file.cut(start, match.start())
        yield file.cut(*match.span()).meaning(match[1].strip("\r\n"))
        start = match.end()
    yield file.cut(start, end)
