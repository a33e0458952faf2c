# SPDX-License-Identifier: GPL-3.0-or-later
"""Host names with globs, and with ranges as an inventory writes them: worker-[01:12], db-[a:f], node[0:8:2]."""

from __future__ import annotations

import re
from functools import lru_cache

_TOKEN = re.compile(r"\[[^][]*\]|.", re.DOTALL)
_NUMBERS = re.compile(r"\[([0-9]{1,18}):([0-9]{1,18})(?::([1-9][0-9]{0,4}))?\]")
_LETTERS = re.compile(r"\[(?:([a-z]):([a-z])|([A-Z]):([A-Z]))(?::([1-9]))?\]")
_CLASS = re.compile(r"\[(!?)((?:[a-z]-[a-z]|[A-Z]-[A-Z]|(?<!\d)\d-\d(?!\d)|\w)+)\]", re.ASCII)
_LONGEST_RANGE = 100_000


def matches(name: str, pattern: str) -> bool:
    try:
        return name == pattern or bool(compiled(pattern).fullmatch(name))
    except ValueError:  # a saved report may hold a pattern that is refused today
        return False


@lru_cache(maxsize=4096)
def compiled(pattern: str) -> re.Pattern[str]:
    """Raise ValueError for what would select other hosts than it seems to."""
    try:
        return re.compile("".join(map(_translate, _TOKEN.findall(pattern))))
    except re.error:
        raise ValueError("a range in it runs backwards") from None


def _translate(token: str) -> str:
    if token in ("!", "&", "~", ",", "[", "]") or token.isspace():
        raise ValueError("give names, globs, ranges or groups, each as an entry of its own")
    if len(token) == 1:
        return {"*": ".*", "?": "."}.get(token) or re.escape(token)
    if found := _CLASS.fullmatch(token):
        return f"[{'^' if found[1] else ''}{found[2]}]"
    values = _range(token)
    if not values:
        raise ValueError("write a range as an inventory does, such as worker-[10:13]")
    return f"(?:{'|'.join(values)})"


def _range(token: str) -> list[str]:
    if found := _NUMBERS.fullmatch(token):
        numbers = range(int(found[1]), int(found[2]) + 1, int(found[3] or 1))
        return [] if numbers[_LONGEST_RANGE:] else [str(number).zfill(len(found[1])) for number in numbers]
    if found := _LETTERS.fullmatch(token):
        first, last = found[1] or found[3], found[2] or found[4]
        return [chr(code) for code in range(ord(first), ord(last) + 1, int(found[5] or 1))]
    return []
