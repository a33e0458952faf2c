# SPDX-License-Identifier: GPL-3.0-or-later
"""Show a draft as `--diff` does, with no line that could hold a secret."""

from __future__ import annotations

import difflib
import re

from .._report.text import count
from .._secrets import mask
from .draft import Draft

# Of a file that is removed whole, only the lines that say why.
_TELLING = re.compile(r"\s*(\[\w+\]|ExecStart\b)")


def show(draft: Draft) -> str:
    parts = [f"# {change}\n" for change in draft.changes]
    for path, content in draft.edits.items():
        entry = draft.original.files.get(path)
        before = _lines(entry.data)
        if content is None:
            shown = [f"-{line}" for line in before if _TELLING.match(line)]
            hidden = len(before) - len(shown)
            parts += [f"--- {path}\n+++ /dev/null\n", *shown, f"# and {count(hidden, 'more line')}\n" if hidden else ""]
        else:
            old = path if entry.kind == "file" else "/dev/null"
            parts += difflib.unified_diff(before, _lines(content), old, path, n=0)
    for edit in draft.api_edits:
        name = f"{edit.path} {'.'.join(edit.key)}"
        parts += difflib.unified_diff(
            _lines((edit.old or "").encode()), _lines((edit.new or "").encode()), name, name, n=0
        )
    return "".join(map(mask, parts))


def _lines(content: bytes) -> list[str]:
    text = content.decode("utf-8-sig", "replace")
    return [re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", line) + "\n" for line in text.splitlines()]
