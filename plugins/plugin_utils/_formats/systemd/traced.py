# SPDX-License-Identifier: GPL-3.0-or-later
"""Text that remembers where it is written, through any number of unquotings and expansions."""

from __future__ import annotations

import itertools
import re
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ..._base.text import decode, encode
from ..._model.base import Source


@dataclass(frozen=True, eq=False)
class Origin:
    """A file. Bytes that are not UTF-8 are kept as surrogates, so `text` encodes back to the same bytes."""

    path: str
    text: str = field(repr=False)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [match.end() for match in re.finditer("\n", self.text)]

    def source(self, offset: int) -> Source:
        return Source(self.path, bisect_right(self._line_starts, offset) + 1)

    def replaced(self, start: int, end: int, new: str) -> bytes:
        return encode(self.text[:start] + new + self.text[end:])


class Piece(NamedTuple):
    """`origin.text[start:end]` stands for `text`: character for character if `literal`, else only as a whole."""

    text: str
    origin: Origin
    start: int
    end: int
    literal: bool = True


class Traced:
    __slots__ = ("_ends", "pieces", "value")

    def __init__(self, pieces: Iterable[Piece] = ()) -> None:
        self.pieces = list(pieces)
        self.value = "".join([piece.text for piece in self.pieces])
        self._ends: list[int] | None = None

    @classmethod
    def of_file(cls, path: str, data: bytes) -> Traced:
        text = decode(data)
        return cls([Piece(text, Origin(path, text), 0, len(text))])

    @classmethod
    def join(cls, parts: Iterable[Traced]) -> Traced:
        return cls([piece for part in parts for piece in part.pieces])

    def cut(self, start: int, end: int | None = None) -> Traced:
        end = len(self.value) if end is None else end
        if self._ends is None:
            self._ends = list(itertools.accumulate(len(piece.text) for piece in self.pieces))
        pieces = []
        index = bisect_right(self._ends, start)
        while start < end and index < len(self.pieces):
            text, origin, begins, ends, literal = self.pieces[index]
            offset = self._ends[index] - len(text)
            low, high = start - offset, min(end - offset, len(text))
            if literal:
                begins, ends = begins + low, begins + high
            pieces.append(Piece(text[low:high], origin, begins, ends, literal))
            start, index = offset + high, index + 1
        return Traced(pieces)

    def meaning(self, text: str) -> Traced:
        """This text, such as an escape sequence, standing for another."""
        first, last = self.pieces[0], self.pieces[-1]
        return Traced([Piece(text, first.origin, first.start, last.end, literal=False)] if text else [])

    def strip(self, characters: str) -> Traced:
        return self.cut(len(self.value) - len(self.value.lstrip(characters)), len(self.value.rstrip(characters)))

    @property
    def source(self) -> Source | None:
        return self.pieces[0].origin.source(self.pieces[0].start) if self.pieces else None

    @property
    def text(self) -> str:
        """`value`, with bytes that were escaped one by one joined into characters."""
        if self.value.isascii():
            return self.value
        return decode(encode(self.value))
