# SPDX-License-Identifier: GPL-3.0-or-later
"""Write inventory edits as a patch for `git apply`. The inventory itself is only read."""

from __future__ import annotations

import difflib
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..._fixes.diagnostic import InventoryEdit
from ..._formats.word_diff import hunks
from ..document import BOM, compose, read_text
from .cuts import TextEdit, apply_cuts, cuts_for
from .delta import binary_patch
from .privacy import is_variable, private_lines

_CONTEXT = 3
_ODD_LINE_END = re.compile("\r(?!\n)|[\x85\u2028\u2029]")  # to Ansible, but not to git


@dataclass(frozen=True)
class Patch:
    text: str  # for inventory.patch; its line endings are the inventory's, and must be written as they are
    diff: str  # for people: the changed words alone
    directory: str  # where to run `git apply`


def make_patch(edits: list[InventoryEdit]) -> Patch | None:
    """None if no edit can be made: its file is encrypted or gone, or the value comes from `-e` or a template."""
    by_file: dict[Path, list[InventoryEdit]] = {}
    for edit in dict.fromkeys(edits):
        by_file.setdefault(Path(edit.source.file).resolve(), []).append(edit)
    changes = {path: change for path in sorted(by_file) if (change := _change(path, by_file[path]))}
    if not changes:
        return None
    directory = os.path.commonpath([_root(path) for path in changes])
    named = {edit.old for edit in edits}
    parts = [_for_file(os.path.relpath(path, directory), *change, named) for path, change in changes.items()]
    return Patch("".join(text for text, _ in parts), "".join(diff for _, diff in parts), directory)


def _change(path: Path, edits: list[InventoryEdit]) -> tuple[str, list[TextEdit]] | None:
    text = read_text(path) or ""
    if _ODD_LINE_END.search(text):
        return None
    body = text.removeprefix(BOM)
    cuts = cuts_for(body, edits)
    edited = apply_cuts(body, cuts)
    if edited == body or (compose(body) and not compose(edited) and re.search(r"^\s*[^#\s-]", edited, re.M)):
        return None
    shift = len(text) - len(body)
    return text, [TextEdit(cut.start + shift, cut.end + shift, cut.new) for cut in cuts]


def _root(path: Path) -> Path:
    repository = next((directory for directory in path.parents if os.path.exists(directory / ".git")), None)
    inventory = next(
        (directory.parent for directory in path.parents if directory.name in ("group_vars", "host_vars")), None
    )
    return repository or inventory or path.parent


def _for_file(name: str, text: str, cuts: list[TextEdit], named: set[str]) -> tuple[str, str]:
    old, new = _lines(text), _lines(apply_cuts(text, cuts))
    before, after = _quote(f"a/{name}"), _quote(f"b/{name}")
    header, names = f"diff --git {before} {after}\n", f"--- {before}\n+++ {after}\n"
    private = private_lines(old) | private_lines(new)
    texts = [[line.removeprefix(BOM) for line in lines] for lines in (old, new)]
    shown = hunks(texts[0], texts[1], lambda key: key in named or is_variable(key))
    diff = names + "".join(f"{line}\n" for line in shown)
    # git takes a hunk with no line after it only at the end of a file.
    for context in range(_CONTEXT, 0, -1):
        lines = list(_hunks(old, new, context))
        if private.isdisjoint(line[1:] for line in lines):
            ended = (line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)
            return header + names + "".join(ended), diff
    preface = "".join(
        f"# {line}\n" for line in ["A delta, since nearby text may be secret. It does:", *diff.splitlines()]
    )
    return preface + header + binary_patch(text, cuts), diff


def _lines(text: str) -> list[str]:
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def _hunks(old: list[str], new: list[str], context: int) -> Iterator[str]:
    lines = difflib.unified_diff(old, new, n=context)
    return (line for number, line in enumerate(lines) if number > 1)


def _quote(path: str) -> str:
    if re.fullmatch(r"[\w./+-]+", path, re.ASCII):
        return path
    return '"' + "".join(chr(b) if 32 <= b < 127 and b not in b'"\\' else f"\\{b:03o}" for b in os.fsencode(path)) + '"'
