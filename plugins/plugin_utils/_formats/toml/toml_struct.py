# SPDX-License-Identifier: GPL-3.0-or-later
"""Decode a TOML table as Go does into a struct: known keys in their spellings, each of its type."""

from __future__ import annotations

from typing import Any

from ..._model.base import Problem
from .toml import Leaf, Table, Unloadable, first_source, merged

_TYPES = {"string": str, "boolean": bool, "integer": int, "strings": list}
_WORDS = {"string": "a string", "boolean": "true or false", "integer": "a whole number", "strings": "a list of strings"}


def decode(table: Table | Leaf, keys: dict[str, Any], any_case: bool, name: str = "a plugin's settings") -> Table:
    """Keep what `keys` knows, under its own spelling. Raises Unloadable.

    With `any_case`, the spelling last in byte order wins. Without, four spellings are tried in turn.
    """
    if isinstance(table, Leaf):
        raise Unloadable(Problem(f"{name} must be a table", table.source))
    if "*" in keys:
        return {key: _item(item, keys["*"], any_case, f"an entry of {name}") for key, item in table.items()}
    decoded: Table = {}
    for key, written in _any_spelling(table, keys) if any_case else _first_spelling(table, keys):
        decoded = merged(decoded, {key: _item(table[written], keys[key], any_case, key)})
    return decoded


def _any_spelling(table: Table, keys: dict[str, Any]) -> list[tuple[str, str]]:
    known = {key.lower(): key for key in keys}
    return [(known[written.lower()], written) for written in sorted(table) if written.lower() in known]


def _first_spelling(table: Table, keys: dict[str, Any]) -> list[tuple[str, str]]:
    found = []
    for key in keys:
        spellings = (key, key.lower(), key.upper(), key[0].lower() + key[1:])
        found += [(key, written) for written in spellings if written in table][:1]
    return found


def _item(item: Table | Leaf, kind: str | dict[str, Any], any_case: bool, name: str) -> Table | Leaf:
    if isinstance(kind, dict):
        return decode(item, kind, any_case, name)
    if kind == "any":
        return item
    right = isinstance(item, Leaf) and type(item.value) is _TYPES[kind]
    if not right or (isinstance(item, Leaf) and kind == "strings" and not all(type(x) is str for x in item.value)):
        raise Unloadable(Problem(f"{name} must be {_WORDS[kind]}", first_source(item)))
    return item
