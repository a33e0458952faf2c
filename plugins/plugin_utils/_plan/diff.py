# SPDX-License-Identifier: GPL-3.0-or-later
"""Show a change set for `--diff`, with possible secrets masked and terminal control characters escaped."""

from __future__ import annotations

from .._base.secrets import mask
from .._base.text import one_line
from .._fixes.change_set import ChangeSet
from .._formats.word_diff import hunks


def show(change_set: ChangeSet) -> str:
    lines = [f"# {one_line(mask(change))}" for change in change_set.changes]
    for path, content in change_set.edits.items():
        entry = change_set.original.files.get(path)
        lines += _header(path if entry.kind == "file" else "/dev/null", "/dev/null" if content is None else path)
        lines += hunks(_lines(entry.data), _lines(content or b""))
    for edit in change_set.api_edits:
        name = f"{edit.path} {'.'.join(edit.key)}"
        old, new = ((text or "").splitlines() for text in (edit.old, edit.new))
        lines += _header(name, name)
        lines += hunks(old, new, key=edit.key[-1].rpartition("/")[2] if max(len(old), len(new)) == 1 else "")
    return "".join(f"{line}\n" for line in lines)


def _header(old: str, new: str) -> list[str]:
    return [f"--- {one_line(old)}", f"+++ {one_line(new)}"]


def _lines(content: bytes) -> list[str]:
    return [line.decode("utf-8-sig", "replace") for line in content.splitlines()]
