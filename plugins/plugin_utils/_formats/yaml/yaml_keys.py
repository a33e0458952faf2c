# SPDX-License-Identifier: GPL-3.0-or-later
"""Set and remove one key of a YAML or JSON document, and change no other byte. Edits may raise CannotRepair."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from ..._base.errors import CannotRepair
from ..._base.shapes import Json
from ..._base.text import newline_of
from . import yamlfile
from .yamlfile import Document, Item

_REST_OF_LINE = re.compile(r"[ \t]*(?:#[^\r\n]*)?(?:\r?\n|\Z)")


def with_text(document: Document, key: str | tuple[str, ...], value: str, quote_new: bool = True) -> bytes:
    """The file with a key set to a string. A tuple is the path to a key in a mapping that exists already.

    A value that is replaced keeps its quotes. A new one gets quotes if `quote_new` is set, or if it needs them.
    """
    path = (key,) if isinstance(key, str) else key
    name, holder = ".".join(path), document.item(*path[:-1])
    if holder is None or not (isinstance(holder.value, dict) or document.value is None):
        raise _by_hand(document, name)
    candidates = _settings(document.text, holder, path[-1], value, quote_new)
    return _verified(document, name, candidates, _replaced(document.value or {}, path, value))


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


def _settings(text: str, holder: Item, key: str, value: str, quote_new: bool) -> Iterator[str]:
    newline, quoted = newline_of(text), json.dumps(value)
    if item := holder.children.get(key):
        gap = " " if item.start == item.end else ""
        for written in (f"{item.style}{value}{item.style}" if item.style in ("", "'", '"') else value, quoted):
            yield text[: item.start] + gap + written + text[item.end :]
    elif holder.style == "flow":
        yield f'{text[: holder.start + 1]}"{key}": {quoted}{", " if holder.value else ""}{text[holder.start + 1 :]}'
    elif holder.keys:
        # The mapping starts before its first key if it has an anchor or a tag.
        for start in (holder.start, min(each.start for each in holder.keys.values())):
            indent = " " * (start - text.rfind("\n", 0, start) - 1)
            for written in (quoted,) if quote_new else (value, quoted):
                yield f"{text[:start]}{key}: {written}{newline}{indent}{text[start:]}"
    else:
        yield text + newline * (not text.endswith("\n") and bool(text)) + f"{key}: {quoted}{newline}"


def _replaced(values: Json, path: tuple[str, ...], value: str) -> Json:
    return {**values, path[0]: _replaced(values[path[0]], path[1:], value) if path[1:] else value}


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
            if yamlfile.load(content, document.file, document.index).value == wanted:
                return content
        except yamlfile.YamlError:
            continue
    raise _by_hand(document, key)


def _by_hand(document: Document, key: str) -> CannotRepair:
    return CannotRepair(f"{key} in {document.file} cannot be changed without changing something else: edit it by hand")
