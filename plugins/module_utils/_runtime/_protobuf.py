# SPDX-License-Identifier: GPL-3.0-or-later
"""The protobuf wire format, without a schema: the caller knows the field numbers."""

from typing import Dict, List, Tuple, Union

_VARINT, _FIXED64, _BYTES, _FIXED32 = 0, 1, 2, 5


def field(number: int, value: Union[int, str, bytes]) -> bytes:
    """Encode one field. A message is its fields, joined."""
    if isinstance(value, int):
        return _varint(number << 3 | _VARINT) + _varint(value)
    data = value.encode() if isinstance(value, str) else value
    return _varint(number << 3 | _BYTES) + _varint(len(data)) + data


class Message:
    """A decoded message. An absent field reads as its zero value; malformed data raises ValueError."""

    def __init__(self, data: bytes = b"") -> None:
        self._numbers: Dict[int, int] = {}
        self._bytes: Dict[int, List[bytes]] = {}
        at = 0
        while at < len(data):
            key, at = _read_varint(data, at)
            number, kind = key >> 3, key & 7
            if kind == _VARINT:
                self._numbers[number], at = _read_varint(data, at)
                continue
            if kind == _BYTES:
                size, at = _read_varint(data, at)
            elif kind in (_FIXED32, _FIXED64):
                size = 4 if kind == _FIXED32 else 8
            else:
                raise ValueError(f"unknown wire type {kind}")
            if at + size > len(data):
                raise ValueError("a field runs past the end")
            self._bytes.setdefault(number, []).append(data[at : at + size])
            at += size

    def has(self, number: int) -> bool:
        return number in self._numbers or number in self._bytes

    def number(self, number: int) -> int:
        return self._numbers.get(number, 0)

    def texts(self, number: int) -> List[str]:
        return [value.decode("utf-8", "replace") for value in self._bytes.get(number, [])]

    def text(self, number: int) -> str:
        return (self.texts(number) or [""])[-1]

    def messages(self, number: int) -> List["Message"]:
        return [Message(value) for value in self._bytes.get(number, [])]

    def raw(self, number: int) -> bytes:
        return b"".join(self._bytes.get(number, []))

    def message(self, number: int) -> "Message":
        return Message(self.raw(number))

    def mapping(self, number: int) -> Dict[str, str]:
        return {entry.text(1): entry.text(2) for entry in self.messages(number)}


def _varint(number: int) -> bytes:
    out = bytearray()
    while number > 0x7F:
        out.append(number & 0x7F | 0x80)
        number >>= 7
    return bytes(out) + bytes([number])


def _read_varint(data: bytes, at: int) -> Tuple[int, int]:
    number = 0
    for count, byte in enumerate(data[at : at + 10]):
        number |= (byte & 0x7F) << 7 * count
        if byte < 0x80:
            return number, at + count + 1
    raise ValueError("a number does not end")
