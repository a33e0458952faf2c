# SPDX-License-Identifier: GPL-3.0-or-later
"""Find the definitions of a variable in one inventory file: YAML, JSON or INI."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import yaml

from .._base.text import SafeLoader

MAX_BYTES = 8 << 20

_INI_VALUE = r"""(?:"[^"\n]*"|'[^'\n]*'|[^\s"'])*"""


class Loader(SafeLoader):  # type: ignore[valid-type, misc]
    """Ignores Ansible's own tags, such as `!vault`."""


Loader.add_multi_constructor("!", lambda loader, suffix, node: None)


@dataclass(frozen=True)
class Definition:
    """`name: value` or `name=value`. Offsets count characters, after any byte order mark."""

    line: int
    start: int
    value_start: int
    end: int
    owners: tuple[str, ...]  # the keys above it, or its INI section and host
    node: yaml.Node | None = None  # of the value; None in an INI file
    parent: yaml.MappingNode | None = None
    ini_value: Any = None

    @property
    def value(self) -> Any:
        return Loader("").construct_document(self.node) if self.node else self.ini_value


def read_text(path: str | Path) -> str | None:
    """With line endings and byte order mark as they are. None if it is no readable text of a sane size."""
    try:
        if not Path(path).is_file() or Path(path).stat().st_size > MAX_BYTES:
            return None
        return Path(path).read_bytes().decode()
    except (OSError, UnicodeDecodeError):
        return None


@lru_cache(maxsize=16)
def compose(text: str) -> yaml.Node | None:
    try:
        # JSON may be indented with tabs, and YAML may not. A space keeps every offset.
        node: yaml.Node | None = yaml.compose(text.replace("\t", " ") if text.startswith("{") else text, Loader)
    except (yaml.YAMLError, RecursionError):
        return None
    return node


def definitions(text: str, name: str) -> list[Definition]:
    if name not in text:
        return []
    root = compose(text)
    return list(_in_yaml(root, name, (), set()) if isinstance(root, yaml.MappingNode) else _in_ini(text, name))


def end_of(node: yaml.Node) -> int:
    """A block's own end mark lies at the next key, past any comments."""
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        last = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
        if last.start_mark.index <= node.start_mark.index:  # an alias, whose marks are its anchor's
            break
        node = last
    return int(node.end_mark.index)


def _in_yaml(node: yaml.MappingNode, name: str, owners: tuple[str, ...], seen: set[int]) -> Iterator[Definition]:
    seen.add(id(node))
    for key, value in node.value:
        if key.value == name:
            start = key.start_mark
            yield Definition(start.line + 1, start.index, value.start_mark.index, end_of(value), owners, value, node)
        elif isinstance(value, yaml.MappingNode) and id(value) not in seen:
            yield from _in_yaml(value, name, (*owners, str(key.value)), seen)


def _in_ini(text: str, name: str) -> Iterator[Definition]:
    whole_line = re.compile(rf"^[ \t]*({re.escape(name)})[ \t]*=[ \t]*(.*\S|)")
    word = re.compile(rf"(?<=[ \t])({re.escape(name)})=({_INI_VALUE})")
    section, offset = "ungrouped", 0
    for number, line in enumerate(text.split("\n"), 1):
        start = line.lstrip()
        if start.startswith("["):
            section = start[1:].partition("]")[0]
        elif name in line and not start.startswith(("#", ";")):
            of_group = section.endswith(":vars")
            match = (whole_line if of_group else word).search(line)
            if match:
                owners = (section.removesuffix(":vars"), "vars") if of_group else ("hosts", start.split()[0])
                written = match[2] if of_group else re.sub(r"""^(["'])(.*)\1$""", r"\2", match[2])
                places = (offset + match.start(1), offset + match.start(2), offset + match.end(2))
                yield Definition(number, *places, owners, ini_value=_literal(written))
        offset += len(line) + 1


def _literal(written: str) -> Any:
    try:
        return ast.literal_eval(written)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return written
