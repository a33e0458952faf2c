# SPDX-License-Identifier: GPL-3.0-or-later
"""Carry a request to a node and its reply back, out of reach of every log.

Ansible prints a module's whole output at -vvv, and a reply holds files with passwords in them. The request is a
`no_log` option, so it can bring a key for this one reply; the reply travels XORed with that key's SHAKE-256 stream.
"""

import base64
import hashlib
import json
import os
import zlib
from typing import TYPE_CHECKING, Any, Mapping, Tuple

from ._types import Json

if TYPE_CHECKING:
    from ._protocol import Answer


def wrap_request(request: Mapping[str, Any]) -> Tuple[str, str]:
    """Return the text to send, and the key that opens the reply."""
    key = os.urandom(32).hex()
    return base64.b64encode(zlib.compress(json.dumps([key, request]).encode())).decode(), key


def open_request(text: str) -> Tuple[Json, str]:
    key, request = json.loads(zlib.decompress(base64.b64decode(text)).decode())
    return request, key


def wrap_reply(reply: "Answer", key: str) -> str:
    return base64.b64encode(xor(zlib.compress(json.dumps(reply).encode(), 1), key)).decode()


def open_reply(text: str, key: str) -> "Answer":
    reply: Answer = json.loads(zlib.decompress(xor(base64.b64decode(text), key)).decode())
    return reply


def xor(data: bytes, key: str) -> bytes:
    stream = hashlib.shake_256(key.encode()).digest(len(data))
    return (int.from_bytes(data, "big") ^ int.from_bytes(stream, "big")).to_bytes(len(data), "big")
