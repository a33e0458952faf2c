# SPDX-License-Identifier: GPL-3.0-or-later
"""Read a TOML file into tables whose values know where they were written."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from ..._base.text import BOM, decode
from ..._model.base import Problem, Setting, Source
from ..._model.files import Entry
from .toml_places import TOKEN, Keys, Place, loads, locate

MAX_BYTES = 512 * 1024
MAX_TOTAL_BYTES = 2 * MAX_BYTES  # of the files of one program
MAX_DEPTH = 32  # of brackets, and of the parts of one key

Table = dict[str, Any]  # of Tables and Leaves. They are shared, so nothing changes one in place.

# What TOML 1.0 forbids, and some of the runtimes' parsers take.
QUIRKS = {
    "bom": "begins with a byte order mark",
    "odd_bytes": "holds a control character, or is not UTF-8",
    "inline_lines": "has an inline table of several lines",
    "last_comma": "has a comma at the end of an inline table",
}

_ODD_BYTE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\udc80-\udcff]|\r(?!\n)")
_FLAT_BRACKETS = re.compile(r"""\[(?:[\w., ]|"[\w./:-]*"|'[\w./:-]*'){0,200}\]""")
_LINE = re.compile(r"\(at line (\d+), column \d+\)$")


class Unloadable(Exception):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.message)
        self.problem = problem


@dataclass(frozen=True, eq=False)
class Document:
    path: str
    text: str  # `encode` gives the file's bytes back
    standard: str  # `text` with blanks for its quirks; offsets are the same
    values: dict[str, Any]
    quirks: dict[str, int]  # the offset of the first of each kind

    @cached_property
    def places(self) -> dict[Keys, Place]:
        return locate(self.standard)

    @cached_property
    def table(self) -> Table:
        return _table(self, self.values, ())

    def source(self, keys: Keys) -> Source:
        place = self.places.get(keys)
        return Source(self.path, self.text.count("\n", 0, place.start) + 1 if place else None)


@dataclass(frozen=True, eq=False)
class Leaf:
    """A value that is no table. Without a document, it is built in. Each is equal only to itself."""

    value: Any
    document: Document | None = None
    keys: tuple[str, ...] = ()

    @property
    def source(self) -> Source | None:
        return self.document.source(self.keys) if self.document else None

    @property
    def setting(self) -> Setting:
        return Setting(self.value, self.source)


@dataclass
class Reader:
    """Reads the files of one program, up to MAX_TOTAL_BYTES."""

    takes: Mapping[str, bool | None]  # by quirk; None where that depends on how the program was built
    size: int = 0

    def read(self, entry: Entry) -> Document:
        """Raises Unloadable."""
        if entry.problem:
            raise Unloadable(entry.problem)
        self.size += len(entry.data)
        if self.size > MAX_TOTAL_BYTES and len(entry.data) <= MAX_BYTES:
            message = f"{entry.path} was not read: the files hold more than {MAX_TOTAL_BYTES >> 10} KiB in all"
            raise Unloadable(Problem(message, Source(entry.path), certain=False))
        document = parse(entry.path, entry.data)
        for quirk in sorted(document.quirks, key=lambda quirk: self.takes.get(quirk, False) is None):
            if not (taken := self.takes.get(quirk, False)):
                message = f"{entry.path} {QUIRKS[quirk]}{', which only some builds take' if taken is None else ''}"
                source = Source(entry.path, document.text.count("\n", 0, document.quirks[quirk]) + 1)
                raise Unloadable(Problem(message, source, certain=taken is False))
        return document


def read(entry: Entry, lenient: bool) -> Document:
    """One file, with all quirks or with none. Raises Unloadable."""
    return Reader(dict.fromkeys(QUIRKS, lenient)).read(entry)


@lru_cache(maxsize=64)
def parse(path: str, data: bytes) -> Document:
    if len(data) > MAX_BYTES:
        raise Unloadable(Problem(f"{path} was not read: it is larger than {MAX_BYTES >> 10} KiB", Source(path), False))
    text = decode(data)
    if _too_deep(text):
        raise Unloadable(Problem(f"{path} was not read: it nests more than {MAX_DEPTH} deep", Source(path), False))
    odd = _ODD_BYTE.search(text)
    quirks = {"odd_bytes": odd.start()} if odd else {}
    with contextlib.suppress(ValueError):
        return Document(path, text, text, loads(text), quirks)
    standard = _standardised(text, quirks)
    try:
        return Document(path, text, standard, loads(standard), quirks)
    except ValueError as error:
        raise Unloadable(_problem(path, text, standard, str(error))) from None


def _problem(path: str, text: str, standard: str, tomllib_message: str) -> Problem:
    """tomllib's own message may quote the file."""
    match = _LINE.search(tomllib_message)
    lines = standard.rstrip().split("\n")[: int(match[1]) if match else None]
    line = text.count("\n", 0, len("\n".join(lines))) + 1
    repeats = tomllib_message.startswith(("Cannot declare", "Cannot overwrite", "Cannot redefine", "Duplicate"))
    return Problem(f"{path} {'defines a table or key twice' if repeats else 'is not valid TOML'}", Source(path, line))


def _too_deep(text: str) -> bool:
    """tomllib takes quadratic time for a long key, and recurses into brackets."""
    unclosed = _FLAT_BRACKETS.sub("", text)
    if max(unclosed.count("[") + unclosed.count("{"), *(line.count(".") for line in text.split("\n"))) < MAX_DEPTH:
        return False  # a usual file, with no need to look at each token
    depth = dots = 0
    for token in TOKEN.findall(text):
        if token == ".":
            dots += 1
        elif token in "[]{}=,\n":
            depth = max(0, depth + (token in "[{") - (token in "]}"))
            dots = 0
        if depth > MAX_DEPTH or dots > MAX_DEPTH:
            return True
    return False


def _standardised(text: str, quirks: dict[str, int]) -> str:
    """Blank the byte order mark, comments, and the line breaks and last comma of an inline table; and note them."""
    if text.startswith(BOM):
        text, quirks["bom"] = " " + text[1:], 0
    characters = list(text)
    brackets: list[str] = []
    comma = None
    for match in TOKEN.finditer(text):
        token, start = match[0], match.start()
        if token[0] == "#":
            characters[start : match.end()] = " " * len(token)
        elif token == "\n" and brackets[-1:] == ["{"]:
            quirks.setdefault("inline_lines", start)
            characters[start] = " "
            characters[start - 1] = characters[start - 1].replace("\r", " ")
        else:
            if token == "}" and comma is not None:
                quirks.setdefault("last_comma", comma)
                characters[comma] = " "
            comma = start if token == "," else None
            if token in "[{":
                brackets.append(token)
            elif token in "]}" and brackets:
                brackets.pop()
    return "".join(characters)


def _table(document: Document, values: dict[str, Any], keys: tuple[str, ...]) -> Table:
    return {
        key: _table(document, value, (*keys, key)) if isinstance(value, dict) else Leaf(value, document, (*keys, key))
        for key, value in values.items()
    }


def leaves(table: Table | Leaf, keys: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Leaf]]:
    """Each leaf, with the keys that lead to it from here."""
    if isinstance(table, Leaf):
        yield keys, table
        return
    for key, item in table.items():
        yield from leaves(item, (*keys, key))


def first_source(item: Table | Leaf) -> Source | None:
    return next((leaf.source for _, leaf in leaves(item) if leaf.document), None)


def plain(table: Table) -> dict[str, Any]:
    return {key: item.value if isinstance(item, Leaf) else plain(item) for key, item in table.items()}


def table_at(table: Table, *keys: str) -> Table:
    """Empty if there is none."""
    for key in keys:
        item = table.get(key)
        table = item if isinstance(item, dict) else {}
    return table


def leaf_at(table: Table, *keys: str, default: Any = None) -> Leaf:
    item = table_at(table, *keys[:-1]).get(keys[-1])
    return item if isinstance(item, Leaf) else Leaf(default)


def merged(under: Table, over: Table) -> Table:
    """Key by key, at any depth."""
    both = {key for key in over if isinstance(over[key], dict) and isinstance(under.get(key), dict)}
    return under | {key: merged(under[key], item) if key in both else item for key, item in over.items()}
