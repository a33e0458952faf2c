# SPDX-License-Identifier: GPL-3.0-or-later
"""Read a TOML file into tables whose values know where they were written."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from .._model.base import Problem, Setting, Source
from .files import Entry
from .toml_places import TOKEN, Keys, Place, loads, locate

MAX_BYTES = 512 * 1024
MAX_TOTAL_BYTES = 2 * MAX_BYTES  # of the files of one program
MAX_DEPTH = 32  # of brackets, and of the parts of one key

BOM = "\ufeff"

Table = dict[str, Any]  # of Tables and Leaves. They are shared, so nothing changes one in place.

_NOT_UTF8 = re.compile("[\udc80-\udcff]")
_FLAT_BRACKETS = re.compile(r"""\[(?:[\w., ]|"[\w./:-]*"|'[\w./:-]*'){0,200}\]""")
_LINE = re.compile(r"\(at line (\d+), column \d+\)$")


class Unloadable(Exception):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.message)
        self.problem = problem


@dataclass(frozen=True, eq=False)
class Document:
    path: str
    text: str  # encodes back to the file's bytes with surrogateescape
    standard: str  # `text` with blanks for what only a lenient reader takes; offsets are the same
    values: dict[str, Any]
    lenient: bool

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


def read(entry: Entry, lenient: bool) -> Document:
    """Raises Unloadable. A lenient reader takes a byte order mark, any bytes in comments, and broken inline tables."""
    if entry.problem:
        raise Unloadable(entry.problem)
    return parse(entry.path, entry.data, lenient)


@dataclass
class Reader:
    """Reads the files of one program, up to MAX_TOTAL_BYTES."""

    lenient: bool
    size: int = 0

    def read(self, entry: Entry) -> Document:
        self.size += len(entry.data)
        if self.size > MAX_TOTAL_BYTES and len(entry.data) <= MAX_BYTES:
            message = f"{entry.path} was not read: the files hold more than {MAX_TOTAL_BYTES >> 10} KiB in all"
            raise Unloadable(Problem(message, Source(entry.path), certain=False))
        return read(entry, self.lenient)


@lru_cache(maxsize=64)
def parse(path: str, data: bytes, lenient: bool) -> Document:
    if len(data) > MAX_BYTES:
        raise Unloadable(Problem(f"{path} was not read: it is larger than {MAX_BYTES >> 10} KiB", Source(path), False))
    text = data.decode("utf-8", "surrogateescape")
    if _too_deep(text):
        raise Unloadable(Problem(f"{path} was not read: it nests more than {MAX_DEPTH} deep", Source(path), False))
    try:
        return _document(path, text, text, lenient)
    except Unloadable:
        if not lenient:
            raise
    return _document(path, text, _standardised(text), lenient)


def _document(path: str, text: str, standard: str, lenient: bool) -> Document:
    if standard.startswith(BOM):
        raise Unloadable(Problem(f"{path} begins with a byte order mark", Source(path, 1)))
    if bad := _NOT_UTF8.search(standard):
        raise Unloadable(Problem(f"{path} is not UTF-8", Source(path, text.count("\n", 0, bad.start()) + 1)))
    try:
        return Document(path, text, standard, loads(standard), lenient)
    except ValueError as error:
        raise Unloadable(_problem(path, text, standard, str(error))) from None


def _problem(path: str, text: str, standard: str, complaint: str) -> Problem:
    """tomllib's own message may quote the file."""
    match = _LINE.search(complaint)
    lines = standard.rstrip().split("\n")[: int(match[1]) if match else None]
    line = text.count("\n", 0, len("\n".join(lines))) + 1
    repeats = complaint.startswith(("Cannot declare", "Cannot overwrite", "Cannot redefine", "Duplicate"))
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


def _standardised(text: str) -> str:
    """Blank the byte order mark, comments, and the line breaks and last comma of an inline table."""
    text = " " + text[1:] if text.startswith(BOM) else text
    characters = list(text)
    brackets: list[str] = []
    comma = None
    for match in TOKEN.finditer(text):
        token, start = match[0], match.start()
        if token[0] == "#":
            characters[start : match.end()] = " " * len(token)
        elif token == "\n" and brackets[-1:] == ["{"]:
            characters[start] = " "
            characters[start - 1] = characters[start - 1].replace("\r", " ")
        else:
            if token == "}" and comma is not None:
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
