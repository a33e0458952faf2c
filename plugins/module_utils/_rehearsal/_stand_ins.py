# SPDX-License-Identifier: GPL-3.0-or-later
"""Stand-ins for the sockets of the host that a trial must not reach: a runtime with no pods, and a KMS plugin."""

import contextlib
import socket
import struct
import threading
from typing import Callable, Dict, List, Optional, Set

from .._runtime import _grpc, _hpack
from .._runtime._grpc import frame
from .._runtime._protobuf import Message, field

Answer = Callable[[str, Message], Optional[bytes]]  # to a method and its request; None if it is not implemented

_WINDOW = 1 << 30


class Runtime:
    """It holds nothing and starts nothing. The kubelet starts its container manager only if it is `ready`."""

    def __init__(self, cgroup_driver: Optional[str], ready: bool) -> None:
        self.asked: Set[str] = set()
        conditions = (field(1, field(1, name) + field(2, ready)) for name in ("RuntimeReady", "NetworkReady"))
        self._replies = {
            "Version": field(1, "0.1.0") + field(2, "lockstep") + field(3, "1.0.0") + field(4, "v1"),
            "Status": field(1, b"".join(conditions)),
            **dict.fromkeys(("ListPodSandbox", "ListContainers", "ListImages", "ImageFsInfo"), b""),
        }
        if cgroup_driver:
            self._replies["RuntimeConfig"] = field(1, field(1, cgroup_driver == "cgroupfs"))

    def answer(self, method: str, _request: Message) -> Optional[bytes]:
        service, _, name = method.rpartition("/")
        if not service.startswith("/runtime."):
            return None
        self.asked.add(name)
        return self._replies.get(name)


def kms(method: str, request: Message) -> Optional[bytes]:
    """Both versions of the KMS API. It gives back what it is given, for an etcd that ends with the trial."""
    return {
        "/v1beta1.KeyManagementService/Version": field(1, "v1beta1"),
        "/v1beta1.KeyManagementService/Encrypt": field(1, request.raw(2)),
        "/v1beta1.KeyManagementService/Decrypt": field(1, request.raw(2)),
        "/v2.KeyManagementService/Status": field(1, "v2") + field(2, "ok") + field(3, "lockstep"),
        "/v2.KeyManagementService/Encrypt": field(1, request.raw(1)) + field(2, "lockstep"),
        "/v2.KeyManagementService/Decrypt": field(1, request.raw(1)),
    }.get(method)


def serve(listener: socket.socket, answer: Answer) -> None:
    """Answer unary gRPC calls in the background, until the listener is closed."""

    def accept() -> None:
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=_converse, args=(listener.accept()[0], answer), daemon=True).start()

    threading.Thread(target=accept, daemon=True).start()


def _converse(link: socket.socket, answer: Answer) -> None:
    table: List[_hpack.Header] = []
    methods: Dict[int, str] = {}
    bodies: Dict[int, bytes] = {}
    with link, link.makefile("rb") as received, contextlib.suppress(OSError, ValueError, KeyError, struct.error):
        if received.read(len(_grpc.PREFACE)) != _grpc.PREFACE:
            return
        link.sendall(frame(_grpc.SETTINGS, 0, 0) + frame(_grpc.WINDOW_UPDATE, 0, 0, struct.pack(">I", _WINDOW)))
        while True:
            size, kind, flags, stream = struct.unpack(">3sBBI", received.read(9))
            payload = received.read(int.from_bytes(size, "big"))
            if kind == _grpc.HEADERS:  # `_hpack` does not know the name `:path`
                [methods[stream]] = [value for _, value in _hpack.decode(payload, table) if value.startswith("/")]
                bodies[stream] = b""
            elif kind == _grpc.DATA:
                bodies[stream] += payload
                if flags & _grpc.END_STREAM:
                    link.sendall(_reply(stream, answer(methods.pop(stream), Message(bodies.pop(stream)[5:]))))
            elif kind in (_grpc.SETTINGS, _grpc.PING) and not flags & _grpc.ACK:
                link.sendall(frame(kind, _grpc.ACK, 0, payload if kind == _grpc.PING else b""))


def _reply(stream: int, message: Optional[bytes]) -> bytes:
    headers = [(":status", "200"), ("content-type", "application/grpc")]
    status = [("grpc-status", str(_grpc.UNIMPLEMENTED if message is None else 0))]
    return (
        frame(_grpc.HEADERS, _grpc.END_HEADERS, stream, _hpack.encode(headers))
        + (b"" if message is None else frame(_grpc.DATA, 0, stream, struct.pack(">BI", 0, len(message)) + message))
        + frame(_grpc.HEADERS, _grpc.END_HEADERS | _grpc.END_STREAM, stream, _hpack.encode(status))
    )
