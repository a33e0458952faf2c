# SPDX-License-Identifier: GPL-3.0-or-later
"""A command line, as Go's flag parsers read it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from .._base.secrets import mask_value
from .._model.base import Flag, Gate, Setting

BOOLEANS = {
    **dict.fromkeys(("1", "t", "T", "true", "True", "TRUE"), True),
    **dict.fromkeys(("0", "f", "F", "false", "False", "FALSE"), False),
}


@dataclass(frozen=True)
class Token:
    """A flag with its value, or with `name` None a word that belongs to no flag."""

    name: str | None
    value: str | None
    first: int  # indexes of its words
    last: int


def tokens(words: Sequence[str], types: Mapping[str, str] | None = None) -> Iterator[Token]:
    """A flag of type `bool` never takes the next word, and any other always does.

    A flag that `types` lacks takes the next word unless that begins with a dash.
    """
    index = 0
    while index < len(words):
        word, first = words[index], index
        index += 1
        if word == "--":
            yield from (Token(None, words[rest], rest, rest) for rest in range(index, len(words)))
            return
        if not word.startswith("-") or word == "-":
            yield Token(None, word, first, first)
            continue
        written, equals, value = word.partition("=")
        name = flag_name(written)
        kind = (types or {}).get(name)
        if not written.startswith("--") and name[:1] == "v" and name[1:].isdigit():
            yield Token("v", name[1:], first, first)
        elif equals or index == len(words) or kind == "bool" or (kind is None and words[index].startswith("-")):
            yield Token(name, value if equals else None, first, first)
        else:
            yield Token(name, words[index], first, index)
            index += 1


def flag_name(written: str) -> str:
    return written.removeprefix("-").removeprefix("-").replace("_", "-")


def parse_flags(words: list[Setting], types: Mapping[str, str] | None = None) -> list[Flag]:
    """The flags among the words, in order; a program's name is skipped. Values are not masked."""
    found = tokens([word.value for word in words], types)
    return [Flag(token.name, token.value, words[token.first].source) for token in found if token.name is not None]


def masked(flags: Iterable[Flag]) -> list[Flag]:
    """The flags as they may be saved and shown."""
    return [replace(flag, value=mask_value(flag.name, flag.value)) if flag.value else flag for flag in flags]


def gate_entries(value: str) -> list[tuple[str, bool | None]]:
    """The items of a `--feature-gates` value, with None for a value that is missing or no boolean."""
    pairs = (entry.partition("=") for entry in value.split(",") if entry)
    return [(name.strip(), BOOLEANS.get(state.strip())) for name, _, state in pairs]


def parse_gates(component: str, flags: Iterable[Flag]) -> list[Gate]:
    """The gates that take effect: repeated `--feature-gates` add up, and the last value of a name wins."""
    gates = {}
    for flag in flags:
        for written, enabled in gate_entries(flag.value or "") if flag.name == "feature-gates" else ():
            # From 1.31 the control plane takes COMPONENT:NAME, where `kube` is its own.
            name = written.removeprefix("kube:").removeprefix(":")
            if enabled is not None:
                gates[name] = Gate(component, name, enabled, flag.source)
    return list(gates.values())
