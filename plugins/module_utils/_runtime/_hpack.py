# SPDX-License-Identifier: GPL-3.0-or-later
"""HTTP/2 header blocks (RFC 7541), as far as a gRPC client needs them."""

from typing import Dict, List, Tuple

Header = Tuple[str, str]

# gRPC's own headers are not in the static table, so its entries need no names here.
_STATIC_ENTRIES = 61
# The Huffman code is canonical: the symbols of each length, in order, give all the codes.
_SYMBOLS_BY_LENGTH = {
    5: b"012aceiost",
    6: b" %-./3456789=A_bdfghlmnpru",
    7: b":BCDEFGHIJKLMNOPQRSTUVWYjkqvwxyz",
    8: b"&*,;XZ",
    10: b'!"()?',
    11: b"'+|",
    12: b"#>",
    13: b"\x00$@[]~",
    14: b"^}",
    15: b"<`{",
    19: bytes.fromhex("5cc3d0"),
    20: bytes.fromhex("808283a2b8c2e0e2"),
    21: bytes.fromhex("99a1a7acb0b1b3d1d8d9e3e5e6"),
    22: bytes.fromhex("8184858688929a9ca0a3a4a9aaadb2b5b9babbbdbec4c6e4e8e9"),
    23: bytes.fromhex("0187898a8b8c8d8f93959697989b9d9ea5a6a8aeafb4b6b7bcbfc5e7ef"),
    24: bytes.fromhex("098e9091949fabced7e1eced"),
    25: bytes.fromhex("c7cfeaeb"),
    26: bytes.fromhex("c0c1c8c9cacdd2d5dadbeef0f2f3ff"),
    27: bytes.fromhex("cbccd3d4d6dddedff1f4f5f6f7f8fafbfcfdfe"),
    28: bytes.fromhex("020304050607080b0c0e0f1011121314151718191a1b1c1d1e1f7fdcf9"),
    30: bytes.fromhex("0a0d16"),
}


def encode(headers: List[Header]) -> bytes:
    """Literal headers, each name and value shorter than 127 bytes."""
    return b"".join(b"\0" + _literal(name) + _literal(value) for name, value in headers)


def decode(block: bytes, table: List[Header]) -> List[Header]:
    """Return a block's headers, or raise ValueError. `table` is the connection's dynamic table, newest first."""
    headers = []
    at = 0
    try:
        while at < len(block):
            first = block[at]
            if first & 0x80:
                index, at = _integer(block, at, 7)
                headers.append(_entry(index, table))
            elif first & 0xE0 == 0x20:  # a new table size; entries that it evicts are never named again
                _, at = _integer(block, at, 5)
            else:
                index, at = _integer(block, at, 6 if first & 0x40 else 4)
                name, at = (_entry(index, table)[0], at) if index else _string(block, at)
                value, at = _string(block, at)
                headers.append((name, value))
                if first & 0x40:
                    table.insert(0, (name, value))
    except IndexError:
        raise ValueError("a header block is cut short") from None
    return headers


def _literal(text: str) -> bytes:
    return bytes([len(text)]) + text.encode("ascii")


def _entry(index: int, table: List[Header]) -> Header:
    return ("", "") if index <= _STATIC_ENTRIES else table[index - _STATIC_ENTRIES - 1]


def _integer(block: bytes, at: int, bits: int) -> Tuple[int, int]:
    full = (1 << bits) - 1
    number = block[at] & full
    if number < full:
        return number, at + 1
    for count in range(5):
        byte = block[at + 1 + count]
        number += (byte & 0x7F) << 7 * count
        if byte < 0x80:
            return number, at + count + 2
    raise ValueError("a header's length does not end")


def _string(block: bytes, at: int) -> Tuple[str, int]:
    size, start = _integer(block, at, 7)
    data = block[start : start + size]
    if len(data) < size:
        raise ValueError("a header is cut short")
    return (_unpack(data) if block[at] & 0x80 else data).decode("utf-8", "replace"), start + size


def _codes() -> Dict[int, int]:
    """Symbols by code. A leading 1 bit keeps codes of different lengths apart."""
    symbols = {}
    code = previous = 0
    for length, group in _SYMBOLS_BY_LENGTH.items():
        code <<= length - previous
        previous = length
        for symbol in group:
            symbols[1 << length | code] = symbol
            code += 1
    return symbols


_SYMBOLS = _codes()


def _unpack(data: bytes) -> bytes:
    out = bytearray()
    code = 1
    for byte in data:
        for shift in range(7, -1, -1):
            code = code << 1 | byte >> shift & 1
            if code in _SYMBOLS:
                out.append(_SYMBOLS[code])
                code = 1
        if code >> 31:
            raise ValueError("a header is not in the Huffman code")
    return bytes(out)
