# SPDX-License-Identifier: GPL-3.0-or-later
"""How systemd makes words of a line: quotes, escapes, `%` specifiers and `$` variables."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from ..._base.text import decode
from ..._model.base import Setting
from .envfile import Assignment
from .traced import Traced

# `environment` knows C escapes and refuses others; `command` keeps others as they are; `variable` knows none,
# and forgives an open quote.
Dialect = Literal["environment", "command", "variable"]

_WORD_START = re.compile(r"[^ \t\r\n]")
_SPECIAL = {"": re.compile(r"""[ \t\r\n'"\\]|\Z"""), "'": re.compile(r"['\\]|\Z"), '"': re.compile(r'["\\]|\Z')}
_C_ESCAPE = re.compile(r"""\\(?:[abfnrtvs\\"']|x[0-9a-fA-F]{2}|[0-3][0-7]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8})""")
_LETTERS = dict(zip("abfnrtvs\\\"'", "\a\b\f\n\r\t\v \\\"'", strict=True))
_SPECIFIER = re.compile(r"%([%A-Za-z0-9])")
_VARIABLE = re.compile(r"\$(?:(\$)|\{([^}:]*)(\}|:|\Z))")


class BadWord(Exception):
    """systemd cannot make a word of this text. The message completes "the line has …"."""


@dataclass(frozen=True)
class Word:
    text: Traced
    extent: Traced  # as it is written in its line or its variable, with its quotes
    variable: str | None = None  # the `$VARIABLE` that it was split from

    @property
    def setting(self) -> Setting:
        """A word that ends in a `${VARIABLE}` is said to come from that variable."""
        first, last = self.extent.pieces[0], self.extent.pieces[-1]
        tail = self.text.pieces[-1] if self.text.pieces else first
        place = first if tail.origin is first.origin and first.start <= tail.start < last.end else tail
        return Setting(self.text.text, place.origin.source(place.start))


def split(line: Traced, dialect: Dialect) -> Iterator[Word]:
    at = 0
    while match := _WORD_START.search(line.value, at):
        text, at = _word(line, match.start(), dialect)
        yield Word(text, line.cut(match.start(), at))


def _word(line: Traced, at: int, dialect: Dialect) -> tuple[Traced, int]:
    parts = []
    quote = ""
    while match := _SPECIAL[quote].search(line.value, at):
        parts.append(line.cut(at, match.start()))
        at = match.start()
        if match[0] == "\\":
            length, meaning = _escape(line.value, at, dialect)
            parts.append(line.cut(at, at + length).meaning(meaning))
            at += length
        elif match[0] in ("'", '"'):
            quote = "" if quote else match[0]
            at += 1
        else:
            break
    if quote and dialect != "variable":
        raise BadWord("a quote that is not closed")
    return Traced.join(parts), at


def _escape(text: str, at: int, dialect: Dialect) -> tuple[int, str]:
    """How long the escape at `at` is, and what it means."""
    written = text[at : at + 2]
    if dialect == "variable":
        return len(written), written[1:]
    match = _C_ESCAPE.match(text, at)
    if match and (meaning := _c_meaning(match[0][1], match[0][2:])):
        return len(match[0]), meaning
    if dialect == "environment":
        raise BadWord("an unknown escape")
    return len(written), written


def _c_meaning(kind: str, digits: str) -> str:
    if not digits:
        return _LETTERS[kind]
    number = int(kind + digits, 8) if kind.isdigit() else int(digits, 16)
    if not 0 < number <= 0x10FFFF:
        return ""
    data = chr(number).encode("utf-8", "surrogatepass") if kind in "uU" else bytes([number])
    return decode(data)


def with_specifiers(text: Traced, resolve: Callable[[str], str | None]) -> Traced:
    """Replace `%n` and its like. `resolve` gives None for a letter that systemd does not know."""
    if "%" not in text.value:
        return text
    parts, at = [], 0
    for match in _SPECIFIER.finditer(text.value):
        meaning = "%" if match[1] == "%" else resolve(match[1])
        if meaning is None:
            raise BadWord("an unknown specifier (write a percent sign as %%)")
        parts += [text.cut(at, match.start()), text.cut(*match.span()).meaning(meaning)]
        at = match.end()
    return Traced.join([*parts, text.cut(at)])


def lone_variable(word: Word) -> str | None:
    """The name in a word of the form `$NAME`, which is split into any number of words."""
    value = word.text.value
    return value[1:] if value.startswith("$") and not value.startswith(("${", "$$")) else None


def expand(word: Word, variables: Mapping[str, Assignment]) -> Iterator[Word]:
    name = lone_variable(word)
    if name is None:
        yield Word(Traced.join(_substituted(word.text, variables)), word.extent) if "$" in word.text.value else word
    elif name in variables:
        yield from (Word(each.text, each.extent, name) for each in split(variables[name].value, "variable"))


def expanded_size(word: Word, variables: Mapping[str, Assignment]) -> int:
    """A bound on what `expand` gives, found without building it."""
    names = [lone_variable(word) or "", *(match[2] for match in _VARIABLE.finditer(word.text.value))]
    return len(word.text.value) + sum(len(variables[name].value.value) for name in names if name in variables)


def _substituted(text: Traced, variables: Mapping[str, Assignment]) -> Iterator[Traced]:
    at = 0
    for match in _VARIABLE.finditer(text.value):
        if not match[1] and match[3] != "}":
            continue
        yield text.cut(at, match.start())
        if match[1]:
            yield text.cut(*match.span()).meaning("$")
        elif match[2] in variables:
            yield variables[match[2]].value
        at = match.end()
    yield text.cut(at)
