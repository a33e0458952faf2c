# SPDX-License-Identifier: GPL-3.0-or-later
"""Read a struct's fields from the type tables in a Go program, which are what its JSON decoder goes by."""

from __future__ import annotations

import re
import struct
from collections.abc import Iterator
from pathlib import Path

from tools.release.binaries import ReleaseError

_KINDS = {
    **dict(enumerate(("bool", "int", "int8", "int16", "int32", "int64", "uint", "uint8", "uint16", "uint32"), 1)),
    11: "uint64",
    13: "float",
    14: "float",
    20: "any",
    24: "string",
}
_MAP, _POINTER, _SLICE, _STRUCT = 21, 22, 23, 25
_HEADER = 48  # the size of Go's abi.Type, which the fields of each kind follow

# Types with an UnmarshalJSON of their own, as _formats/gojson.py names them.
_OWN_DECODING = {
    "v1.Duration": "duration",
    "v1.TimeOrMetaDuration": "duration or int",
    "v1.Time": "time",
    "v1.FieldsV1": "any",
    "v1.BootstrapTokenString": "string",
    "intstr.IntOrString": "int or string",
    "resource.Quantity": "quantity",
    "resource.QuantityValue": "quantity",
}


class GoProgram:
    """A 64-bit little-endian ELF file."""

    def __init__(self, path: Path) -> None:
        self.path, self.data = path, path.read_bytes()
        self.types: dict[str, dict[str, str]] = {}
        if not self.data.startswith(b"\x7fELF\x02\x01"):
            raise ReleaseError(f"{path} is not a 64-bit Linux program")
        (table,), (size, count, names) = (
            struct.unpack_from("<Q", self.data, 40),
            struct.unpack_from("<3H", self.data, 58),
        )
        sections = [struct.unpack_from("<I12x3Q", self.data, table + size * index) for index in range(count)]
        labels = self.data[sections[names][2] :][: sections[names][3]]
        self.sections = {labels[at:].partition(b"\0")[0].rpartition(b".")[2]: rest for at, *rest in sections}
        # Go's moduledata begins with the address of the line table, and says where the types begin.
        module = self.data.find(struct.pack("<Q", self.sections[b"gopclntab"][0]), self.sections[b"noptrdata"][1])
        self.start = self._follow(module + 296)

    def add(self, name: str) -> str:
        """Enter a struct, such as v1.Pod, and the structs that it holds, in `types`."""
        written = re.escape(bytes([len(name) + 1]) + b"*" + name.encode())
        for found in re.finditer(written, self.data):
            for reference in re.finditer(re.escape(struct.pack("<I", found.start() - 1 - self.start)), self.data):
                at = reference.start() - 40
                if at % 8 == 0 and at >= self.start and self.data[at + 23] & 31 == _STRUCT:
                    return self._schema(at)
        raise ReleaseError(f"{self.path} has no type {name}")

    def _follow(self, at: int) -> int:
        (pointer,) = struct.unpack_from("<Q", self.data, at)
        address, offset, _ = max(section for section in self.sections.values() if section[0] <= pointer)
        return int(pointer - address + offset)

    def _text(self, at: int) -> tuple[str, int]:
        """A text after its length, and where it ends."""
        length = self.data[at]
        if length > 127:
            at, length = at + 1, length - 128 + (self.data[at + 1] << 7)
        return self.data[at + 1 : at + 1 + length].decode(), at + 1 + length

    def _schema(self, at: int) -> str:
        kind = self.data[at + 23] & 31
        name = self._text(self.start + struct.unpack_from("<I", self.data, at + 40)[0] + 1)[0].removeprefix("*")
        if kind == _POINTER:
            inner = self._schema(self._follow(at + _HEADER))
            return f"optional {inner}" if inner == "duration" else inner
        if name in _OWN_DECODING:
            return _OWN_DECODING[name]
        if kind == _SLICE:
            inner = self._schema(self._follow(at + _HEADER))
            return "any" if inner == "uint8" else f"list of {inner}"
        if kind == _MAP:
            return f"map of {self._schema(self._follow(at + _HEADER + 8))}"
        if kind != _STRUCT:
            return _KINDS[kind]
        fields = dict(self._fields(at))
        if self.types.setdefault(name, fields) != fields:
            raise ReleaseError(f"{self.path} has two types that are named {name}")
        return name

    def _fields(self, at: int) -> Iterator[tuple[str, str]]:
        for index in range(struct.unpack_from("<Q", self.data, at + _HEADER + 16)[0]):
            field = self._follow(at + _HEADER + 8) + 24 * index
            flags = self.data[self._follow(field)]  # 1: exported, 2: has a tag, 8: embedded
            name, end = self._text(self._follow(field) + 1)
            tag = re.search(r'json:"([^",]*)', self._text(end)[0] if flags & 2 else "")
            key = tag[1] if tag else ""
            if flags & 8 and not key:
                yield from self._fields(self._follow(field + 8))
            elif flags & 1 and key != "-":
                yield key or name, self._schema(self._follow(field + 8))
