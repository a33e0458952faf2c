# SPDX-License-Identifier: GPL-3.0-or-later
"""One gRPC call. Nodes need neither crictl nor a gRPC library for that."""

import socket
import struct
import time
from typing import Callable, Dict, Iterator, List, Optional, Sequence, Tuple
from urllib.parse import unquote

from .._common._process import NodeError
from . import _hpack
from ._protobuf import Message

MAX_REPLY_BYTES = 16 * 1024 * 1024  # the kubelet's own limit
UNIMPLEMENTED = 12

PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
DATA, HEADERS, RESET, SETTINGS, PING, GOAWAY, WINDOW_UPDATE, CONTINUATION = 0, 1, 3, 4, 6, 7, 8, 9
END_STREAM = ACK = 1
END_HEADERS = 4
_INITIAL_WINDOW_SIZE = 4
_MAX_FRAME_BYTES = 16384  # the default, which we never raise
_MAX_HEADER_BYTES = 65536
_TOO_LARGE = f"the reply is larger than {MAX_REPLY_BYTES >> 20} MiB"


class CallFailed(NodeError):
    """`code` is the daemon's gRPC status, or None if it gave none."""

    def __init__(self, message: str, code: Optional[int] = None) -> None:
        super().__init__(message)
        self.code = code


def call(
    path: str, method: str, request: bytes = b"", timeout: float = 3, metadata: Sequence[_hpack.Header] = ()
) -> Message:
    """Call `/package.Service/Method`. `timeout` bounds the whole call, however slowly the daemon answers."""
    try:
        with socket.socket(socket.AF_UNIX) as link:
            link.settimeout(timeout)
            link.connect(path)
            link.sendall(_opening(method, request, metadata))
            deadline, body = time.monotonic() + timeout, bytearray()
            for data in _read_reply(link, lambda: deadline):
                body += data
                if len(body) > MAX_REPLY_BYTES:
                    raise OSError(_TOO_LARGE)
        if body[:5] != struct.pack(">BI", 0, max(len(body) - 5, 0)):
            raise ValueError("not one plain message")
        return Message(bytes(body[5:]))
    except socket.timeout:
        raise CallFailed(f"{path} did not answer within {timeout:g} s") from None
    except OSError as error:
        raise CallFailed(f"{path}: {error.strerror or error}") from None
    except (KeyError, ValueError):
        raise CallFailed(f"{path} does not answer in gRPC") from None


def stream(link: socket.socket, method: str, timeout: float) -> Iterator[Message]:
    """Each reply of a call that takes an empty request. `timeout` bounds the wait for the next frame."""
    link.sendall(_opening(method, b"", ()))
    pending, taken = b"", 0
    for data in _read_reply(link, lambda: time.monotonic() + timeout):
        pending, taken = pending + data, taken + len(data)
        if taken >= MAX_REPLY_BYTES:  # half of the windows
            link.sendall(b"".join(frame(WINDOW_UPDATE, 0, one, struct.pack(">I", taken)) for one in (0, 1)))
            taken = 0
        while len(pending) >= 5 + int.from_bytes(pending[1:5], "big"):
            end = 5 + int.from_bytes(pending[1:5], "big")
            yield Message(pending[5:end])
            pending = pending[end:]
        if len(pending) > MAX_REPLY_BYTES:
            raise OSError(_TOO_LARGE)


def frame(kind: int, flags: int, stream: int, payload: bytes = b"") -> bytes:
    return len(payload).to_bytes(3, "big") + struct.pack(">BBI", kind, flags, stream) + payload


def _opening(method: str, request: bytes, metadata: Sequence[_hpack.Header]) -> bytes:
    """All that we send unasked. The windows are opened so far that only a stream needs flow control."""
    headers = [
        (":method", "POST"),
        (":scheme", "http"),
        (":path", method),
        (":authority", "localhost"),
        ("content-type", "application/grpc"),
        ("te", "trailers"),
        *metadata,
    ]
    window = 2 * MAX_REPLY_BYTES
    return (
        PREFACE
        + frame(SETTINGS, 0, 0, struct.pack(">HI", _INITIAL_WINDOW_SIZE, window))
        + frame(WINDOW_UPDATE, 0, 0, struct.pack(">I", window))
        + frame(HEADERS, END_HEADERS, 1, _hpack.encode(headers))
        + frame(DATA, END_STREAM, 1, struct.pack(">BI", 0, len(request)) + request)
    )


def _read_reply(link: socket.socket, deadline: Callable[[], float]) -> Iterator[bytes]:
    """The body, a frame at a time. A call that has failed raises CallFailed at the end."""
    headers: Dict[str, str] = {}
    table: List[_hpack.Header] = []
    block, ended = b"", False
    while len(block) <= _MAX_HEADER_BYTES:
        kind, flags, payload = read_frame(link, deadline())
        if kind == DATA:
            yield payload
        elif kind in (HEADERS, CONTINUATION):
            block += payload
            ended = ended or bool(kind == HEADERS and flags & END_STREAM)
            if flags & END_HEADERS:
                headers.update(_hpack.decode(block, table))
                block = b""
                if ended:
                    return _require_success(headers)
        elif kind in (SETTINGS, PING) and not flags & ACK:
            link.sendall(frame(kind, ACK, 0, payload if kind == PING else b""))
        elif kind == RESET or (kind == GOAWAY and any(payload[4:8])):
            raise OSError("the daemon broke off the call")
    raise OSError(_TOO_LARGE)


def _require_success(headers: Dict[str, str]) -> None:
    status = int(headers["grpc-status"])
    if status:
        raise CallFailed(_unescape(headers.get("grpc-message", "")) or f"gRPC status {status}", status)


def read_frame(link: socket.socket, deadline: float) -> Tuple[int, int, bytes]:
    head = _read(link, 9, deadline)
    size = int.from_bytes(head[:3], "big")
    if size > _MAX_FRAME_BYTES:
        raise ValueError("not an HTTP/2 frame")
    return head[3], head[4], _read(link, size, deadline)


def _read(link: socket.socket, size: int, deadline: float) -> bytes:
    data = b""
    while len(data) < size:
        left = deadline - time.monotonic()
        if left <= 0:
            raise socket.timeout
        link.settimeout(left)
        part = link.recv(size - len(data))
        if not part:
            raise OSError("the daemon closed the connection")
        data += part
    return data


def _unescape(message: str) -> str:
    return " ".join(unquote(message).split())[:800]
