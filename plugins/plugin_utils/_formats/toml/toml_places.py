# SPDX-License-Identifier: GPL-3.0-or-later
"""Find where each key stands in a TOML text, which no TOML library reports."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

Keys = tuple[str | int, ...]  # a number is a position in an array

# A string that is never closed ends with its line or the text, so that no match ever starts over.
TOKEN = re.compile(
    r'''"""(?:[^"\\]+|\\[\s\S]?|"(?!""))*(?:"{3,5}|\Z)'''
    r"""|'''[\s\S]*?(?:'{3,5}|\Z)"""
    r"""|"(?:[^"\\\n]+|\\.?)*"?|'[^'\n]*'?"""
    r"""|#(?:[^\r\n]+|\r(?!\n))*|[\[\]{}=,.\n]|[^\s\[\]{}=,.#"']+"""
)


@dataclass(frozen=True)
class Place:
    """`header` is a `[table]` line. `dotted` is a table that exists only as part of a dotted key."""

    kind: Literal["header", "dotted", "inline", "array", "scalar"]
    start: int  # of the header, or of the key as a whole; in an array, of the value
    value_start: int
    end: int
    holder: Keys = ()  # the table that the key was written in


def locate(text: str) -> dict[Keys, Place]:
    """The places in a text that tomllib has accepted, in the order in which they end."""
    return _Locator(text).run()


def loads(text: str) -> dict[str, object]:
    """Raises ValueError."""
    values: dict[str, object] = tomllib.loads(text)
    return values


class _Locator:
    def __init__(self, text: str) -> None:
        self._tokens: Iterator[re.Match[str]] = (each for each in TOKEN.finditer(text + "\n\n") if each[0][0] != "#")
        self._token = next(self._tokens)
        self._size = len(text)
        self._places: dict[Keys, Place] = {}
        self._last: dict[Keys, int] = {}  # the index of the latest table of each `[[array]]`

    def run(self) -> dict[Keys, Place]:
        table: Keys = ()
        while self._token.start() < self._size:
            if self._token[0] == "\n":
                self._take()
            elif self._token[0] == "[":
                table = self._header()
            else:
                self._pair(table)
        return self._places

    def _take(self) -> re.Match[str]:
        taken, self._token = self._token, next(self._tokens)
        return taken

    def _skip(self, *tokens: str) -> None:
        while self._token[0] in tokens:
            self._take()

    def _keys(self) -> Keys:
        parts = []
        while self._token[0] not in ("=", "]"):
            part = self._take()[0]
            if part[0] in "\"'":
                parts.append(str(loads(f"key = {part}")["key"]) if "\\" in part else part[1:-1])
            elif part != ".":
                parts.append(part)
        return tuple(parts)

    def _header(self) -> Keys:
        start = self._token.start()
        self._take()
        in_array = self._token[0] == "["
        self._skip("[")
        *outer, name = self._keys()
        while self._token[0] == "]":
            end = self._take().end()
        keys: Keys = ()
        for key in outer:
            keys += (key, self._last[(*keys, key)]) if (*keys, key) in self._last else (key,)
        keys += (name,)
        place = Place("header", start, start, end)
        self._places.setdefault(keys, place)
        if in_array:
            self._last[keys] = self._last.get(keys, -1) + 1
            keys += (self._last[keys],)
            self._places[keys] = place
        return keys

    def _pair(self, holder: Keys) -> None:
        start = self._token.start()
        keys = holder + self._keys()
        self._take()
        place = self._value(keys, holder, start)
        for depth in range(len(holder) + 1, len(keys)):
            self._places.setdefault(keys[:depth], Place("dotted", start, place.value_start, place.end, holder))

    def _value(self, keys: Keys, holder: Keys, start: int) -> Place:
        first = self._take()
        if first[0] == "{":
            while self._token[0] != "}":
                self._pair(keys)
                self._skip(",")
            place = Place("inline", start, first.start(), self._take().end(), holder)
        elif first[0] == "[":
            self._elements(keys)
            place = Place("array", start, first.start(), self._take().end(), holder)
        else:
            last = first
            while self._token[0] not in (",", "]", "}", "\n"):  # a number or a date has several tokens
                last = self._take()
            place = Place("scalar", start, first.start(), last.end(), holder)
        self._places[keys] = place
        return place

    def _elements(self, keys: Keys) -> None:
        count = 0
        self._skip("\n")
        while self._token[0] != "]":
            self._value((*keys, count), keys, self._token.start())
            self._skip(",", "\n")
            count += 1
