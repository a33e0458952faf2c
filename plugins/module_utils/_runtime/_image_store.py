# SPDX-License-Identifier: GPL-3.0-or-later
"""The images on a node: look one up, pull, tag and pin it, in the way of each runtime."""

from typing import Callable, Optional, Union

from .._common._polling import attempts
from .._common._process import NodeError, run, which
from .._common._types import Json
from .._host._activation import DOCKER_SOCKET, reason_not_to_connect
from . import _cri, _grpc
from ._protobuf import Message, field

_WAIT_SECONDS = 10
_PIN = ("io.cri-containerd.pinned", "pinned")
_MANAGED = ("io.cri-containerd.image", "managed")
_NOT_FOUND, _ALREADY_EXISTS = 5, 6


class CriStore:
    """Pulls go through CRI, as the kubelet's do, so that the kubelet sees the image.

    Tags and pins use containerd's image API. `ctr` may be absent, and `ctr images tag` can copy the source's pin.
    """

    def __init__(self, name: str, endpoint: str) -> None:
        self._name = name
        self._runtime = _cri.Runtime(endpoint)

    def find(self, image: str) -> Optional[Json]:
        return self._runtime.image(image)

    def foreign_architecture(self, record: Json) -> Optional[str]:
        return self._runtime.foreign_architecture(record)

    def pull(self, image: str) -> None:
        self._runtime.pull(image)

    def tag(self, source: str, image: str) -> None:
        if self._name == "containerd":
            record = field(1, image) + field(2, _label(*_MANAGED)) + field(3, self._record(source).raw(3))
            try:
                self._containerd("Create", field(1, record))
            except _grpc.CallFailed as error:
                if error.code != _ALREADY_EXISTS:
                    raise
        elif self._name == "docker":
            DockerStore().tag(source, image)
        elif which("podman"):  # it shares CRI-O's storage
            _command("podman", "tag", source, image)
        else:
            raise NodeError("CRI-O cannot tag an image, and podman is not installed")
        self._await(image, lambda _: True, "does not list the new tag")

    def pin(self, image: str) -> None:
        if self._name != "containerd":
            raise NodeError(f"{self._name} has no command to pin an image")
        # The mask names only the label, but a record without its target crashes containerd 1.7.
        old = self._record(image)
        record = field(1, old.text(1)) + field(2, _label(*_PIN)) + field(3, old.raw(3))
        self._containerd("Update", field(1, record) + field(2, field(1, f"labels.{_PIN[0]}")))
        self._await(image, lambda found: bool(found["pinned"]), "does not report it as pinned")

    def _record(self, image: str) -> Message:
        """containerd's own record of an image. CRI keeps one more under the image's id."""
        try:
            return self._containerd("Get", field(1, image)).message(1)
        except _grpc.CallFailed as error:
            found = self.find(image) if error.code == _NOT_FOUND else None
            if found is None:
                raise
            return self._containerd("Get", field(1, found["id"])).message(1)

    def _containerd(self, method: str, request: bytes) -> Message:
        method = f"/containerd.services.images.v1.Images/{method}"
        return _grpc.call(self._runtime.path, method, request, _WAIT_SECONDS, [("containerd-namespace", "k8s.io")])

    def _await(self, image: str, done: Callable[[Json], bool], otherwise: str) -> None:
        """CRI learns of a change that was made beside it by an event."""
        for _ in attempts(_WAIT_SECONDS, pause=0.1):
            found = self.find(image)
            if found and done(found):
                return
        raise NodeError(f"{self._name} {otherwise}")


class DockerStore:
    """Under dockershim, where kubeadm uses the `docker` command too."""

    def __init__(self) -> None:
        reason = reason_not_to_connect(DOCKER_SOCKET)
        if reason:
            raise NodeError(reason)
        _command("docker", "version", "--format", "{{.Server.Version}}")

    def find(self, image: str) -> Optional[Json]:
        result = run(["docker", "image", "inspect", "--format", "{{.Id}}", "--", image])
        if result.status and "no such" not in result.err.lower():
            raise NodeError(result.stderr_summary)
        return None if result.status else {"id": result.out.strip(), "digests": [], "pinned": False}

    def foreign_architecture(self, record: Json) -> Optional[str]:
        """Not asked of Docker."""

    def pull(self, image: str) -> None:
        _command("docker", "pull", "--", image, timeout=_cri.PULL_TIMEOUT)

    def tag(self, source: str, image: str) -> None:
        _command("docker", "tag", "--", source, image)

    def pin(self, image: str) -> None:
        raise NodeError("Docker cannot pin an image")


Store = Union[CriStore, DockerStore]


def open_store(runtime: Optional[Json]) -> Store:
    """`runtime` has its `name` and `endpoint`. Raises NodeError if it does not answer."""
    if runtime and runtime["endpoint"]:
        return CriStore(runtime["name"], runtime["endpoint"])
    if runtime and runtime["name"] == "docker":
        return DockerStore()
    raise NodeError("the node has no container runtime")


def _label(name: str, value: str) -> bytes:
    return field(1, name) + field(2, value)


def _command(*argv: str, timeout: float = 5) -> None:
    result = run(argv, timeout)
    if result.status:
        raise NodeError(result.stderr_summary)
