# SPDX-License-Identifier: GPL-3.0-or-later
"""Decode and encode the text of files, make text from nodes safe to show, and shorten lists of hosts."""

from __future__ import annotations

import re
from collections.abc import Iterable

import yaml

BOM = "\ufeff"
# PyYAML has the faster loader only if it was built with libyaml.
SafeLoader: type[yaml.SafeLoader] = getattr(yaml, "CSafeLoader", yaml.SafeLoader)

# Control characters, marks that reorder or hide text, lone surrogates, and the two non-characters that XML forbids.
_UNSAFE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)
_NUMBER = re.compile(r"([0-9]{1,18})")
_SHORTEST_RANGE = 4


def decode(data: bytes) -> str:
    """Decode UTF-8. Other bytes are kept as surrogates, so that `encode` returns the same bytes."""
    return data.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def newline_of(text: str) -> str:
    """The line ending for a line that is added to this text."""
    return "\r\n" if "\r\n" in text else "\n"


def visible(text: str) -> str:
    """Spell out what would steer a terminal or break XML. Tabs and line feeds stay."""
    return _UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def one_line(text: str) -> str:
    """As `visible`, and unable to begin a line of its own."""
    return visible(text).replace("\n", "\\n").replace("\t", " ")


def count(number: int, noun: str) -> str:
    return f"{number} {noun}" + ("" if number == 1 else "s")


def natural(name: str) -> list[str]:
    """A sort key that puts worker-2 before worker-10."""
    return [part.zfill(18) if index % 2 else part for index, part in enumerate(_NUMBER.split(name))] + [name]


def host_list(hosts: Iterable[str], room: int = 170) -> str:
    """Names in about `room` characters, with ranges written as an inventory writes them: worker-[001:900]."""
    runs = _runs(sorted(set(hosts), key=natural))
    shown: list[str] = []
    for index, (text, _) in enumerate(runs):
        room -= len(text) + 2
        if shown and room < 0:
            return f"{', '.join(shown)} and {sum(size for _, size in runs[index:])} more"
        shown.append(text)
    return ", ".join(shown)


def _runs(names: list[str]) -> list[tuple[str, int]]:
    """Each range or single name, with the number of hosts that it stands for."""
    runs: list[tuple[str, int]] = []
    start = 0
    while start < len(names):
        parts = _NUMBER.split(names[start])
        size, place = max(((_run_size(names, start, parts, at), at) for at in range(1, len(parts), 2)), default=(1, 0))
        if size < _SHORTEST_RANGE:
            size = 1
        else:
            parts[place] = f"[{parts[place]}:{_plus(parts[place], size - 1)}]"
        runs.append(("".join(parts), size))
        start += size
    return runs


def _run_size(names: list[str], start: int, parts: list[str], place: int) -> int:
    before, after = "".join(parts[:place]), "".join(parts[place + 1 :])
    size = 1
    while start + size < len(names) and names[start + size] == before + _plus(parts[place], size) + after:
        size += 1
    return size


def _plus(digits: str, step: int) -> str:
    return str(int(digits) + step).zfill(len(digits))
