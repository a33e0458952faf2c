# SPDX-License-Identifier: GPL-3.0-or-later
"""git's binary delta, for a file whose text patch would show a secret. It copies by offset, and quotes nothing."""

from __future__ import annotations

import base64
import hashlib
import string
import zlib
from collections.abc import Iterator

from .cuts import TextEdit, apply_cuts

_MAX_COPY = 0xFFFF
_MAX_INSERT = 0x7F
_LINE_LENGTHS = string.ascii_uppercase + string.ascii_lowercase


def binary_patch(text: str, cuts: list[TextEdit]) -> str:
    """All of one file's patch that follows its `diff --git` line."""
    old, new = text.encode(), apply_cuts(text, cuts).encode()
    delta = _size(len(old)) + _size(len(new)) + b"".join(_instructions(text, cuts))
    kind, data = ("delta", delta) if new else ("literal", b"")  # git refuses a delta with no instruction
    chunks = _chunks(zlib.compress(data), len(_LINE_LENGTHS))
    lines = [_LINE_LENGTHS[len(chunk) - 1] + base64.b85encode(chunk, pad=True).decode() for chunk in chunks]
    return "\n".join([f"index {_blob(old)}..{_blob(new)}", "GIT binary patch", f"{kind} {len(data)}", *lines, "", ""])


def _instructions(text: str, cuts: list[TextEdit]) -> Iterator[bytes]:
    position = 0
    for cut in [*cuts, TextEdit(len(text), len(text))]:
        start, end = len(text[:position].encode()), len(text[: cut.start].encode())
        for offset in range(start, end, _MAX_COPY):
            # 0xBF: copy, with four bytes of offset and two of length.
            yield b"\xbf" + offset.to_bytes(4, "little") + min(_MAX_COPY, end - offset).to_bytes(2, "little")
        yield from (bytes([len(chunk)]) + chunk for chunk in _chunks(cut.new.encode(), _MAX_INSERT))
        position = cut.end


def _chunks(data: bytes, size: int) -> list[bytes]:
    return [data[start : start + size] for start in range(0, len(data), size)]


def _size(number: int) -> bytes:
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + _size(number >> 7)


def _blob(data: bytes) -> str:
    return hashlib.sha1(b"blob %d\0" % len(data) + data, usedforsecurity=False).hexdigest()
