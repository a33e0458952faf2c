# SPDX-License-Identifier: GPL-3.0-or-later
"""Read who made an OpenPGP signature, and when a key expires (RFC 4880). Nothing is verified: apt and rpm do that.

Neither of them tells a key's expiry date, and many nodes have no gpg.
"""

import base64
import contextlib
import hashlib
import re
from typing import Dict, Iterable, Iterator, List, Optional, Tuple

from .._common._types import Json

NEVER = float("inf")

_SIGNATURE, _KEY, _SUBKEY = 2, 6, 14
_CREATED, _LIFETIME, _ISSUER, _ISSUER_FINGERPRINT = 2, 9, 16, 33
_SELF_SIGNATURES = (0x10, 0x11, 0x12, 0x13, 0x18, 0x1F)
_ARMOR = re.compile(rb"-----BEGIN PGP (?:PUBLIC KEY BLOCK|SIGNATURE)-----(.*?)-----END", re.S)
_BASE64 = re.compile(rb"^[ \t]*([A-Za-z0-9+/]+=*|=+)[ \t\r]*$", re.M)


def signers(data: bytes) -> List[str]:
    return [_issuer(_subpackets(body)) for tag, body in _packets(data) if tag == _SIGNATURE]


def expiries(keyring: bytes) -> Dict[str, float]:
    """By key ID, when each key and subkey expires. The newest self-signature counts."""
    keys: Dict[str, Json] = {}
    primary, key = "", None
    for tag, body in _packets(keyring):
        if tag in (_KEY, _SUBKEY):
            name = hashlib.sha1(b"\x99" + (len(body) & 0xFFFF).to_bytes(2, "big") + body).hexdigest()[-16:].upper()
            primary = name if tag == _KEY else primary
            key = keys.setdefault(name, {"primary": primary, "created": _number(body[1:5]), "signed": -1, "end": NEVER})
        elif tag == _SIGNATURE and key and _number(body[1:2]) in _SELF_SIGNATURES:
            fields = _subpackets(body)
            signed, lifetime = (_number(fields.get(kind, b"")) for kind in (_CREATED, _LIFETIME))
            if _issuer(fields) == primary and signed >= key["signed"]:
                key.update(signed=signed, end=key["created"] + lifetime if lifetime else NEVER)
    return {name: min(one["end"], keys.get(one["primary"], one)["end"]) for name, one in keys.items()}


def longest_lived(names: Optional[Iterable[str]], keyrings: Dict[str, bytes]) -> Json:
    """The `id`, `expires` and `location` of that one among the named keys, or all keys, which expires last."""
    wanted = None if names is None else set(names)
    found = [
        (end, name, location)
        for location, keyring in keyrings.items()
        for name, end in expiries(keyring).items()
        if wanted is None or name in wanted
    ]
    if not found:
        return {}
    end, name, location = max(found)
    return {"id": name, "expires": None if end == NEVER else end, "location": location}


def _packets(data: bytes) -> Iterator[Tuple[int, bytes]]:
    """Each packet's tag and body, up to the first that is damaged."""
    with contextlib.suppress(IndexError, ValueError):
        blocks = [base64.b64decode(b"".join(_BASE64.findall(block))) for block in _ARMOR.findall(data)]
        data, at = b"".join(blocks) or data, 0
        while data[at] & 0x80:
            if data[at] & 0x40:
                tag, (start, length) = data[at] & 0x3F, _length(data, at + 1)
            else:
                tag, start = data[at] >> 2 & 0xF, at + 1 + (1 << (data[at] & 3))
                length = _number(data[at + 1 : start])
            at = start + length
            yield tag, data[start:at]


def _subpackets(signature: bytes) -> Dict[int, bytes]:
    if signature[:1] == b"\x03":  # as the Open Build Service signs, and so pkgs.k8s.io
        return {_CREATED: signature[3:7], _ISSUER: signature[7:15]}
    fields: Dict[int, bytes] = {}
    end = 4
    with contextlib.suppress(IndexError):
        for _ in ("hashed", "unhashed"):
            at, end = end + 2, end + 2 + _number(signature[end : end + 2])
            while at < end:
                start, length = _length(signature, at)
                at = start + length
                fields.setdefault(signature[start] & 0x7F, signature[start + 1 : at])
    return fields


def _issuer(fields: Dict[int, bytes]) -> str:
    return (fields.get(_ISSUER) or fields.get(_ISSUER_FINGERPRINT, b""))[-8:].hex().upper()


def _length(data: bytes, at: int) -> Tuple[int, int]:
    """Where the content starts, and its length."""
    if data[at] < 192:
        return at + 1, data[at]
    if data[at] < 255:
        return at + 2, ((data[at] - 192) << 8) + data[at + 1] + 192
    return at + 5, _number(data[at + 1 : at + 5])


def _number(data: bytes) -> int:
    return int.from_bytes(data, "big")
