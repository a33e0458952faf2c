# SPDX-License-Identifier: GPL-3.0-or-later
"""YAML and JSON as Kubernetes' programs read them (sigs.k8s.io/yaml), with the place of every value.

Go's rules are not PyYAML's: `y` and `n` are booleans, `1e3` is a number, `12:30` and dates stay text, keys become
text, and of two equal keys the last wins. The tree is built from parser events, so no input can exhaust the stack.
"""

from __future__ import annotations

import codecs
import itertools
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import yaml

from ..._base.text import SafeLoader
from ..._model.base import Problem, Setting, Source
from ..._model.files import Files

MAX_DEPTH = 100
MAX_SIZE = 2 * 2**20  # in characters, with aliases expanded
_VALUE_SIZE = 20  # what a value counts for besides its text, so that many empty ones are large too

Key = str | int

_MARKS = ((codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be"))
_WORDS: dict[str, bool | None] = {
    **dict.fromkeys(("y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON"), True),
    **dict.fromkeys(("n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF"), False),
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
}
_INTEGER = re.compile(r"[-+]?(?:0[xX][0-9a-fA-F]+|0[bB][01]+|0[oO][0-7]+|(?P<octal>0[0-7]*)|[1-9][0-9]*)")
_FLOAT = re.compile(r"[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]{1,2})?")
_TYPED_TAGS = tuple(f"tag:yaml.org,2002:{name}" for name in ("bool", "int", "float", "null"))


class YamlError(Exception):
    """The text is not YAML (`problem.certain`), or is past our limits."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.message)
        self.problem = problem


@dataclass(slots=True)
class Item:
    """One value. `start` and `end` are offsets into the document's `text`, with any quotes."""

    value: Any
    line: int
    start: int
    end: int
    style: str = ""  # of a scalar: one of ' " | > or empty for plain; of a collection: "flow" or empty
    raw: str | None = None  # a scalar's text, before it is given a type: "3.10" where `value` is 3.1
    children: dict[Key, Item] = field(default_factory=dict)
    keys: dict[str, Item] = field(default_factory=dict)  # of a mapping: where each key is written
    size: int = _VALUE_SIZE
    height: int = 0


@dataclass(frozen=True)
class Document:
    file: str
    text: str  # of the whole file, without its byte order mark
    root: Item
    duplicates: tuple[Source, ...] = ()  # keys that are written twice, which a strict decoder refuses
    mark: bytes = b""
    index: int = 0  # how many documents come before it in the file

    @property
    def value(self) -> Any:
        return self.root.value

    def item(self, *path: Key) -> Item | None:
        """Follow keys and list indexes. None where the path ends early or meets another type."""
        item = self.root
        for key in path:
            if key not in item.children:
                return None
            item = item.children[key]
        return item

    def get(self, *path: Key) -> Any:
        item = self.item(*path)
        return item.value if item else None

    def source(self, *path: Key) -> Source:
        """The line of the path's last key or list entry, or of as much of the path as exists."""
        item, line = self.root, None
        for key in path:
            if key not in item.children:
                break
            line = (item.keys[key] if isinstance(key, str) else item.children[key]).line
            item = item.children[key]
        return Source(self.file, line)

    def setting(self, *path: Key) -> Setting | None:
        """A scalar as it is written. None if it is absent, null or empty, which Go cannot tell apart."""
        item = self.item(*path)
        return Setting(item.raw, self.source(*path)) if item and item.raw and item.value is not None else None

    def encode(self, text: str) -> bytes:
        """An edited `text`, in the file's own encoding."""
        return self.mark + text.encode(dict(_MARKS).get(self.mark, "utf-8"))


def read(files: Files, path: str) -> Document:
    """The first document of a file. Raises YamlError, also where the file cannot be read."""
    entry = files.get(path)
    if entry.problem:
        raise YamlError(entry.problem)
    return load(entry.data, entry.path)


def load(content: bytes | str, file: str, index: int = 0) -> Document:
    """One document, by default the first: Go never looks at the rest. An empty text has the value None."""
    documents = itertools.islice(_documents(content, file), index, None)
    return next(documents, None) or Document(file, "", Item(None, 1, 0, 0))


def load_all(content: bytes | str, file: str) -> list[Document]:
    """Every document that is not empty."""
    return [document for document in _documents(content, file) if document.value is not None]


def _documents(content: bytes | str, file: str) -> Iterator[Document]:
    mark, text = _decode(content.encode("utf-8", "surrogatepass") if isinstance(content, str) else content, file)
    builder, indexes = _Builder(file), itertools.count()
    try:
        for event in yaml.parse(text, Loader=SafeLoader):
            if root := builder.take(event):
                yield Document(file, text, root, tuple(builder.duplicates), mark, next(indexes))
                builder.duplicates.clear()
    except yaml.MarkedYAMLError as error:
        if "nesting depth" in (error.problem or ""):  # some builds of libyaml have a limit of their own
            raise builder.too_large(None) from None
        # PyYAML's own message quotes the line, which may hold a secret.
        reason = re.sub(r"""\s*(['"]).{2,}\1""", "", error.problem or "syntax error")
        raise builder.invalid(reason, error.problem_mark.line + 1 if error.problem_mark else None) from None
    except (yaml.YAMLError, ValueError):
        raise builder.invalid("it holds control characters", None) from None


def _decode(data: bytes, file: str) -> tuple[bytes, str]:
    mark, encoding = next((pair for pair in _MARKS if data.startswith(pair[0])), (b"", "utf-8"))
    try:
        return mark, data[len(mark) :].decode(encoding)
    except UnicodeDecodeError as error:
        source = Source(file, data.count(b"\n", 0, error.start + len(mark)) + 1)
        raise YamlError(Problem(f"{file} is not valid YAML: it is not {encoding.upper()} text", source)) from None


class _Builder:
    def __init__(self, file: str) -> None:
        self.file = file
        self.duplicates: list[Source] = []
        self._open: list[tuple[Item, str | None, list[Item]]] = []  # a collection, its anchor, and what it holds
        self._anchors: dict[str, Item] = {}
        self._size = 0

    def invalid(self, reason: str, line: int | None) -> YamlError:
        return YamlError(Problem(f"{self.file} is not valid YAML: {reason}", Source(self.file, line)))

    def too_large(self, line: int | None) -> YamlError:
        limits = f"more than {MAX_DEPTH} levels, or more than {MAX_SIZE >> 20} MiB of values with its aliases expanded"
        return YamlError(Problem(f"{self.file} was not read: it has {limits}", Source(self.file, line), certain=False))

    def take(self, event: Any) -> Item | None:
        """Add one parser event. Returns the root of a document once it is complete."""
        line, start, end = event.start_mark.line + 1, event.start_mark.index, event.end_mark.index
        anchor = getattr(event, "anchor", None)
        if isinstance(event, yaml.ScalarEvent):
            typed = event.tag in _TYPED_TAGS or (event.tag is None and not event.style)
            item = Item(_typed(event.value) if typed else event.value, line, start, end, event.style or "", event.value)
            item.size += len(event.value)
            self._spend(item.size, 0, line)
        elif isinstance(event, yaml.CollectionStartEvent):
            empty: Any = {} if isinstance(event, yaml.MappingStartEvent) else []
            self._open.append((Item(empty, line, start, end, "flow" if event.flow_style else ""), anchor, []))
            self._spend(_VALUE_SIZE, 0, line)
            return None
        elif isinstance(event, yaml.CollectionEndEvent):
            item, anchor, members = self._open.pop()
            item.end = end if item.style or not members else max(member.end for member in members)
            self._fill(item, members)
        elif isinstance(event, yaml.AliasEvent):
            if anchor not in self._anchors:
                raise self.invalid("an alias has no anchor", line)
            item, anchor = self._anchors[anchor], None
            self._spend(item.size, item.height, line)
        else:
            return None
        if anchor:
            self._anchors[anchor] = item
        if not self._open:
            return item
        self._open[-1][2].append(item)
        return None

    def _spend(self, size: int, height: int, line: int) -> None:
        self._size += size
        if self._size > MAX_SIZE or len(self._open) + height > MAX_DEPTH:
            raise self.too_large(line)

    def _fill(self, item: Item, members: list[Item]) -> None:
        item.size += sum(member.size for member in members)
        item.height = 1 + max((member.height for member in members), default=0)
        if isinstance(item.value, list):
            item.children = dict(enumerate(members))
            item.value = [member.value for member in members]
            return
        for key, member in zip(members[::2], members[1::2], strict=True):
            if key.raw == "<<" and not key.style:
                self._merge(item, member)
                continue
            if key.raw is None or key.value is None:
                raise self.invalid("a key is not text", key.line)
            name = key.value if isinstance(key.value, str) else json.dumps(key.value)
            if name in item.keys:
                self.duplicates.append(Source(self.file, key.line))
            item.keys[name], item.children[name] = key, member
        item.value = {name: child.value for name, child in item.children.items()}

    def _merge(self, item: Item, merged: Item) -> None:
        for other in reversed(merged.children.values()) if isinstance(merged.value, list) else [merged]:
            if not isinstance(other.value, dict):
                raise self.invalid("`<<` needs a mapping", other.line)
            item.keys.update(other.keys)
            item.children.update(other.children)


def _typed(text: str) -> Any:
    if text in _WORDS:
        return _WORDS[text]
    if text[0] not in "+-.0123456789" or len(text) > 100:
        return text
    digits = text.replace("_", "")
    if match := _INTEGER.fullmatch(digits):
        return int(digits, 8 if match["octal"] else 0)
    return float(digits) if _FLOAT.fullmatch(digits) else text
