# SPDX-License-Identifier: GPL-3.0-or-later
"""Turn edits of an inventory file into the spans of text that they replace."""

from __future__ import annotations

import json
import re
from typing import NamedTuple

import yaml

from ..._fixes.diagnostic import InventoryEdit
from ..document import Definition, compose, definitions, end_of


class TextEdit(NamedTuple):
    start: int
    end: int
    new: str = ""


def text_edits_for(text: str, edits: list[InventoryEdit]) -> list[TextEdit]:
    """`old` names a variable, a key or a list's entry on the edit's line. Anything ambiguous is left alone."""
    changes: set[TextEdit] = set()
    to_delete: dict[yaml.CollectionNode, set[int]] = {}
    if added := {edit.old: edit.new for edit in edits if edit.adds}:
        changes.add(_appended(text, added))
    for edit in (edit for edit in edits if not edit.adds):
        found = [each for each in definitions(text, edit.old) if each.line == edit.source.line]
        if found and _shared(text, found[0]):
            continue
        if found and edit.new is not None:
            end = len(text[: found[0].end].rstrip())  # a block scalar ends after its line break
            changes.add(TextEdit(found[0].value_start, end, _quoted(text, found[0], edit.new)))
        elif found and found[0].parent is None:
            changes.add(_without_ini_variable(text, found[0]))
        elif edit.new is None and (entry := _entry(compose(text), edit, set())):
            to_delete.setdefault(entry[0], set()).add(entry[1])
    for collection, indexes in to_delete.items():
        changes.update(_without(text, collection, indexes))
    return _apart(sorted(changes))


def apply_text_edits(text: str, changes: list[TextEdit]) -> str:
    for change in reversed(changes):
        text = text[: change.start] + change.new + text[change.end :]
    return text


def _appended(text: str, variables: dict[str, str | None]) -> TextEdit:
    newline = "\r\n" if "\r\n" in text else "\n"
    lines = "".join(f"{name}: {json.dumps(value)}{newline}" for name, value in variables.items())
    return TextEdit(len(text), len(text), lines if not text or text.endswith("\n") else newline + lines)


def _shared(text: str, found: Definition) -> bool:
    """An anchor or an alias ties the value to another place. Both carry the marks of the anchor."""
    return found.node is not None and text[found.value_start : found.value_start + 1] == "&"


def _quoted(text: str, found: Definition, new: str) -> str:
    quote = text[found.value_start : found.value_start + 1]
    if quote in ("'", '"'):
        return quote + new + quote
    if not re.fullmatch(r"[\d.]*", new) or new.count(".") > 1:
        return new
    # Unquoted, it would be a number. A host line in an INI file is unquoted twice.
    return f"'{json.dumps(new)}'" if found.node is None and found.owners[0] == "hosts" else json.dumps(new)


def _without_ini_variable(text: str, found: Definition) -> TextEdit:
    if found.owners[-1] == "vars":
        return _lines(text, found.start, found.end)
    return TextEdit(len(text[: found.start].rstrip(" \t")), found.end)


def _entry(node: yaml.Node | None, edit: InventoryEdit, seen: set[int]) -> tuple[yaml.CollectionNode, int] | None:
    """The mapping or list that holds the named key or entry, and its index there."""
    if not isinstance(node, yaml.CollectionNode) or id(node) in seen:
        return None
    seen.add(id(node))
    is_mapping = isinstance(node, yaml.MappingNode)
    for index, child in enumerate(node.value):
        head = child[0] if is_mapping else child
        if isinstance(head, yaml.ScalarNode) and head.start_mark.line + 1 == edit.source.line:
            alone = rf"-*{re.escape(edit.old)}(?:[= ][^\s,-][^\s,]*)?"  # an entry may hold several flags or gates
            if head.value == edit.old if is_mapping else re.fullmatch(alone, head.value):
                return node, index
        if inside := _entry(child[1] if is_mapping else child, edit, seen):
            return inside
    return None


def _without(text: str, collection: yaml.CollectionNode, indexes: set[int]) -> list[TextEdit]:
    is_mapping = isinstance(collection, yaml.MappingNode)
    pairs = collection.value if is_mapping else [(item, item) for item in collection.value]
    spans = [(first.start_mark.index, max(end_of(last), first.end_mark.index)) for first, last in pairs]
    kept = [index for index in range(len(spans)) if index not in indexes]
    if collection.flow_style:
        if not kept:
            return [TextEdit(collection.start_mark.index + 1, collection.end_mark.index - 1)]
        # An entry goes with the comma after it; those at the end go with the comma before them.
        changes = [TextEdit(spans[index][0], spans[index + 1][0]) for index in indexes if index < kept[-1]]
        return changes + ([TextEdit(spans[kept[-1]][1], spans[-1][1])] if kept[-1] < len(spans) - 1 else [])
    changes = [_lines(text, *spans[index]) for index in indexes]
    opening = list(re.finditer(r"^[^#\n]*?:(?=[ \t]*(?:#.*)?\r?$)", text[: collection.start_mark.index], re.M))
    if not kept and opening:
        # With nothing left it would be null, which kubespray's templates fail on.
        changes.append(TextEdit(opening[-1].end(), opening[-1].end(), " {}" if is_mapping else " []"))
    return changes


def _lines(text: str, start: int, end: int) -> TextEdit:
    after = text.find("\n", end - 1)
    return TextEdit(text.rfind("\n", 0, start) + 1, after + 1 if after >= 0 else len(text))


def _apart(changes: list[TextEdit]) -> list[TextEdit]:
    kept: list[TextEdit] = []
    for change in changes:
        if not kept or change.start >= kept[-1].end:
            kept.append(change)
    return kept
