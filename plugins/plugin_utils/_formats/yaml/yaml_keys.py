# SPDX-License-Identifier: GPL-3.0-or-later
"""Set and remove one key of a YAML or JSON document, leaving every other byte. Both raise CannotRepair."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from ..._base.errors import CannotRepair
from . import yamlfile
from .yamlfile import Document, Item

_REST_OF_LINE = re.compile(r"[ \t]*(?:#[^\r\n]*)?(?:\r?\n|\Z)")


def with_text(document: Document, key: str, value: str) -> bytes:
    """The file with a top-level key set to a text."""
    if not isinstance(document.value, dict | None):
        raise _by_hand(document, key)
    return _verified(document, key, _settings(document, key, value), {**(document.value or {}), key: value})


def without_key(document: Document, outer: str, key: str) -> bytes:
    """The file without one key of the mapping `outer`, and without `outer` if that was its only key."""
    holder = document.item(outer)
    if holder is None or key not in holder.keys:
        return document.encode(document.text)
    rest = {name: value for name, value in holder.value.items() if name != key}
    wanted = {**document.value, outer: rest}
    candidates = list(_removals(document.text, holder, key))
    if not rest and not holder.style:
        wanted = {name: value for name, value in document.value.items() if name != outer}
        candidates = [_cut_line(each, document.root.keys[outer].start) for each in candidates]
    return _verified(document, key, candidates, wanted)


def _settings(document: Document, key: str, value: str) -> Iterator[str]:
    text, root, quoted = document.text, document.root, json.dumps(value)
    newline = "\r\n" if "\r\n" in text else "\n"
    if item := document.item(key):
        gap = " " if item.start == item.end else ""
        for written in (f"{item.style}{value}{item.style}" if item.style in ("", "'", '"') else quoted, quoted):
            yield text[: item.start] + gap + written + text[item.end :]
    elif root.style == "flow":
        yield f'{text[: root.start + 1]}"{key}": {quoted}{", " if root.value else ""}{text[root.start + 1 :]}'
    elif root.keys:
        indent = text[text.rfind("\n", 0, root.start) + 1 : root.start]
        yield f"{text[: root.start]}{key}: {quoted}{newline}{indent}{text[root.start :]}"
    else:
        yield text + newline * (not text.endswith("\n") and bool(text)) + f"{key}: {quoted}{newline}"


def _removals(text: str, holder: Item, key: str) -> Iterator[str]:
    start, end = holder.keys[key].start, holder.children[key].end
    line_start = text.rfind("\n", 0, start) + 1
    if not holder.style and (rest := _REST_OF_LINE.match(text, end)):
        yield text[:line_start] + text[rest.end() :]
    if comma := re.compile(r"\s*,\s*").match(text, end):
        yield text[:start] + text[comma.end() :]
    yield text[:start].rstrip().removesuffix(",") + text[end:]


def _cut_line(text: str, at: int) -> str:
    end = text.find("\n", at)
    return text[: text.rfind("\n", 0, at) + 1] + (text[end + 1 :] if end >= 0 else "")


def _verified(document: Document, key: str, candidates: Iterable[str], wanted: Any) -> bytes:
    for content in map(document.encode, candidates):
        try:
            if yamlfile.load(content, document.file).value == wanted:
                return content
        except yamlfile.YamlError:
            continue
    raise _by_hand(document, key)


def _by_hand(document: Document, key: str) -> CannotRepair:
    return CannotRepair(f"{key} in {document.file} cannot be changed without changing something else: edit it by hand")
