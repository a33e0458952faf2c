"""The CRI client against sockets of this process. tests/live has it against containerd."""

import contextlib
import json
import random
import socket
import struct
import tempfile
import threading

import pytest

from plugins.module_utils._common._process import NodeError
from plugins.module_utils._runtime import _cri, _grpc, _hpack
from plugins.module_utils._runtime._protobuf import Message, field


def frame(kind, flags, payload):
    return len(payload).to_bytes(3, "big") + struct.pack(">BBI", kind, flags, 1) + payload


def answer(message=b"", status=0, text=""):
    trailers = _hpack.encode([("grpc-status", str(status)), ("grpc-message", text)])
    data = b"" if status else frame(0, 0, struct.pack(">BI", 0, len(message)) + message)
    return data + frame(1, 5, trailers)


@contextlib.contextmanager
def daemon(reply):
    """`reply` gives the bytes to send for a request's bytes."""

    def serve():
        with contextlib.suppress(OSError):
            while True:
                with listener.accept()[0] as link:
                    link.sendall(reply(link.recv(65536)))
                    link.recv(1)

    # pytest's own directory may be too long for a socket's name.
    with tempfile.TemporaryDirectory() as directory, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(f"{directory}/cri.sock")
        listener.listen()
        threading.Thread(target=serve, daemon=True).start()
        yield f"unix://{directory}/cri.sock"
        listener.shutdown(socket.SHUT_RDWR)


def test_huffman_and_the_dynamic_table():
    """The requests of RFC 7541, C.4."""
    table = []
    assert _hpack.decode(bytes.fromhex("828684418cf1e3c2e5f23a6ba0ab90f4ff"), table)[-1][1] == "www.example.com"
    assert _hpack.decode(bytes.fromhex("828684be5886a8eb10649cbf"), table)[-1][1] == "no-cache"
    last = _hpack.decode(bytes.fromhex("828785bf408825a849e95ba97d7f8925a849e95bb8e8b4bf"), table)
    assert last[-2:] == [("", "www.example.com"), ("custom-key", "custom-value")]


def test_noise_raises_only_value_errors():
    chance, refused = random.Random(1), 0
    for _ in range(3000):
        noise = chance.randbytes(chance.randrange(24))
        for read in (Message, lambda block: _hpack.decode(block, [])):
            try:
                read(noise)
            except ValueError:
                refused += 1
    assert refused


def test_an_old_runtime_is_asked_in_v1alpha2_and_its_logins_stay():
    config = {"sandboxImage": "pause", "registry": {"configPath": "/c", "configs": {"r": {"password": "hunter2"}}}}

    def reply(request):
        if b"/runtime.v1." in request or b"RuntimeConfig" in request:
            return answer(status=12)
        if b"/Status" in request:
            return answer(field(2, field(1, "config") + field(2, json.dumps(config))))
        return answer(field(2, "containerd") + field(3, "v1.5.9") if b"/Version" in request else b"")

    with daemon(reply) as endpoint:
        assert _cri.describe(endpoint) == {
            "name": "containerd",
            "version": "1.5.9",
            "api": "v1alpha2",
            "info": {"sandboxImage": "pause", "registry": {"configPath": "/c"}},
            "cgroup_driver": None,
            "images": [],
        }


def test_cri_that_is_off():
    with daemon(lambda _: answer(status=12, text="unknown service %22x%22")) as endpoint:
        assert _cri.describe(endpoint) == {"error": 'unknown service "x"', "unimplemented": True}


@pytest.mark.parametrize("reply", [b"HTTP/1.1 400 Bad Request\r\n\r\n", answer(b"\xff"), frame(1, 5, b"")])
def test_another_protocol(reply):
    with daemon(lambda _: reply) as endpoint:
        assert "does not answer in gRPC" in _cri.describe(endpoint)["error"]


def test_a_hung_daemon():
    with daemon(lambda _: b"") as endpoint, pytest.raises(NodeError, match=r"did not answer within 0\.2 s"):
        _cri.Runtime(endpoint, timeout=0.2)


def test_a_reply_past_the_limit(monkeypatch):
    monkeypatch.setattr(_grpc, "MAX_REPLY_BYTES", 1000)
    with daemon(lambda _: answer(field(2, "x" * 2000))) as endpoint:
        assert "larger than" in _cri.describe(endpoint)["error"]
