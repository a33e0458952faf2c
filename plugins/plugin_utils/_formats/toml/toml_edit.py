# SPDX-License-Identifier: GPL-3.0-or-later
"""Change one value of a TOML file and no other byte. Each result is read again to verify it."""

from __future__ import annotations

import copy
import json
import re
from collections.abc import Collection
from typing import Any

from ..._base.errors import CannotRepair
from ..._base.text import BOM, encode, newline_of
from . import toml
from .toml import Document, Unloadable
from .toml_places import TOKEN, Keys, Place

_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")


def with_value(document: Document, keys: tuple[str, ...], value: str | int) -> Document:
    """Replace the value where it stands, in its own quotes, or add it. Raises CannotRepair."""
    wanted = copy.deepcopy(document.values)
    table = wanted
    for key in keys[:-1]:
        table = table.setdefault(key, {})
        if not isinstance(table, dict):
            raise CannotRepair(f"{key} in {document.path} is not a table")
    table[keys[-1]] = value
    if place := document.places.get(keys):
        old = document.text[place.value_start : place.end]
        text = _spliced(document.text, place.value_start, place.end, _in_quotes_of(old, value))
    else:
        text = _with_new_key(document, keys, value)
    return _verified(document, text, wanted)


def with_element(document: Document, key: str, index: int, value: str) -> Document:
    """Replace one value of an array at the top level. Raises CannotRepair."""
    place, values = document.places[key, index], document.values[key]
    written = _in_quotes_of(document.text[place.value_start : place.end], value)
    text = _spliced(document.text, place.value_start, place.end, written)
    return _verified(document, text, document.values | {key: [*values[:index], value, *values[index + 1 :]]})


def without_elements(document: Document, key: str, unwanted: Collection[str]) -> Document:
    """Take values out of an array at the top level. Comments stay. Raises CannotRepair."""
    text = document.text
    for index in reversed(range(len(document.values[key]))):
        if document.values[key][index] in unwanted:
            text = _without_element(text, document.places[key, index], document.places[key,].end - len(document.text))
    kept = [value for value in document.values[key] if value not in unwanted]
    return _verified(document, text, document.values | {key: kept})


def content(document: Document) -> bytes:
    return encode(document.text)


def empty(path: str) -> Document:
    return toml.parse(path, b"")


def _verified(document: Document, text: str, wanted: dict[str, Any]) -> Document:
    try:
        after = toml.parse(document.path, encode(text))
    except Unloadable:
        after = None
    # As JSON, so that `nan` equals itself and `true` is not `1`.
    if after is None or len({json.dumps(each, sort_keys=True, default=str) for each in (after.values, wanted)}) > 1:
        raise CannotRepair(f"{document.path} cannot be edited without changing something else: edit it by hand")
    return after


def _spliced(text: str, start: int, end: int, new: str) -> str:
    return text[:start] + new + text[end:]


def _in_quotes_of(old: str, value: str | int) -> str:
    quotes = re.match(r"'''|\"\"\"|'", old)
    if quotes and isinstance(value, str) and json.dumps(value) == f'"{value}"' and "'" not in value:
        return f"{quotes[0]}{value}{quotes[0]}"
    return json.dumps(value)


def _with_new_key(document: Document, keys: tuple[str, ...], value: str | int) -> str:
    text, places = document.text, document.places
    newline = newline_of(text)
    quote = "'" if document.standard.count("'") > document.standard.count('"') else '"'

    def pair(holder: Keys) -> str:
        return f"{_dotted(keys[len(holder) :], quote)} = {_in_quotes_of(quote, value)}"

    depth = next((depth for depth in range(len(keys) - 1, 0, -1) if keys[:depth] in places), 0)
    place = places.get(keys[:depth])
    if place and place.kind == "inline":
        rest = "" if document.standard[place.value_start + 1 : place.end - 1].strip() == "" else ","
        return _spliced(text, place.value_start + 1, place.value_start + 1, f" {pair(keys[:depth])}{rest or ' '}")
    if place and place.kind == "dotted":
        inline = place.holder in places and places[place.holder].kind == "inline"
        gap = ", " if inline else newline + _indent(text, place.start)
        return _spliced(text, place.start, place.start, pair(place.holder) + gap)
    if len(keys) == 1:
        start = 1 if text.startswith(BOM) else 0
        return _spliced(text, start, start, pair(()) + newline)
    if place and depth == len(keys) - 1:
        sibling = next((each for each in places.values() if each.holder == keys[:-1]), None)
        indent = _indent(text, sibling.start) if sibling else _indent(text, place.start) + "  "
        end = len(text[: text.find("\n", place.end)].removesuffix("\r")) if "\n" in text[place.end :] else len(text)
        return _spliced(text, end, end, newline + indent + pair(keys[:-1]))
    gap = newline * (0 if not text else 1 if text.endswith("\n") else 2)
    return f"{text}{gap}[{_dotted(keys[:-1], quote)}]{newline}  {pair(keys[:-1])}{newline}"


def _dotted(keys: tuple[str, ...], quote: str) -> str:
    return ".".join(key if _BARE_KEY.fullmatch(key) else _in_quotes_of(quote, key) for key in keys)


def _indent(text: str, at: int) -> str:
    return text[text.rfind("\n", 0, at) + 1 : at].removeprefix(BOM)


def _without_element(text: str, place: Place, array_end_from_last: int) -> str:
    """With its comma, and with its line if that holds nothing else."""
    start, end = place.start, place.end
    tokens = TOKEN.finditer(text, end, len(text) + array_end_from_last)
    following = next(token for token in tokens if token[0] in ",]")
    if following[0] == ",":
        blanks = re.compile(r"[ \t]*").match(text, following.end())
        text = _spliced(text, following.start(), blanks.end() if blanks else following.end(), "")
    elif comma := re.search(r",[ \t]*\Z", text[text.rfind("\n", 0, start) + 1 : start]):
        start -= len(comma[0])
    line_start, line_end = text.rfind("\n", 0, start) + 1, text.find("\n", end) + 1
    if line_end and not (text[line_start:start] + text[end:line_end]).strip():
        start, end = line_start, line_end
    return _spliced(text, start, end, "")
