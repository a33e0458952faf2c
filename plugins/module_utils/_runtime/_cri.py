# SPDX-License-Identifier: GPL-3.0-or-later
"""Ask a container runtime over CRI. Field numbers are those of k8s.io/cri-api, equal in v1 and v1alpha2."""

import json
import re
import time
from typing import Dict, List, Optional

from .._common import _platform
from .._common._types import Json
from .._host._activation import reason_not_to_connect
from ._grpc import UNIMPLEMENTED, CallFailed, call
from ._protobuf import Message, field

TIMEOUT = 4
PULL_TIMEOUT = 600
# A node may hold hundreds of application images, which no audit needs.
KUBERNETES_IMAGE = re.compile(r"/(?:kube-(?:apiserver|controller-manager|scheduler|proxy)|etcd|coredns|pause)[^/]*$")

_APIS = ("v1", "v1alpha2")
_SANDBOX_READY = 0
_CONTAINER_RUNNING = 1
# The verbose Status holds registry credentials too, so only the keys below leave the node. `*` is any other scalar.
_SHOWN: Json = {
    "*": True,
    "registry": {"configPath": True, "mirrors": {"*": {"endpoint": True}}},
    "cni": {"*": True},
    "containerd": {"*": True, "runtimes": {"*": {"*": True, "options": {"*": True}}}},
}


class Runtime:
    """A runtime that answers the Version call. Every method raises NodeError, with the daemon's own message."""

    def __init__(self, endpoint: str, timeout: float = TIMEOUT) -> None:
        self.path = socket_path(endpoint)
        self._timeout = timeout
        reason = reason_not_to_connect(self.path)
        if reason:
            raise CallFailed(reason)
        refusals = []
        for self.api in _APIS:
            try:
                version = self._call("RuntimeService/Version")
                break
            except CallFailed as error:
                if error.code != UNIMPLEMENTED:
                    raise
                refusals.append(error)
        else:
            raise refusals[0]
        self.name = version.text(2)
        self.version = version.text(3).lstrip("v")

    def settings(self) -> Json:
        """The daemon's running configuration, as far as it reports it and we need it."""
        info = self._call("RuntimeService/Status", field(1, True)).mapping(2)
        try:
            config = json.loads(info.get("config", "{}"))
        except (ValueError, RecursionError):
            return {}
        return _cut(config, _SHOWN) if isinstance(config, dict) else {}

    def unmet_conditions(self) -> Dict[str, str]:
        """The reason for each condition that keeps a Node from being Ready. The kubelet heeds only these two."""
        conditions = self._call("RuntimeService/Status").message(1).messages(1)
        return {
            item.text(1): item.text(4) or item.text(3)
            for item in conditions
            if item.text(1) in ("RuntimeReady", "NetworkReady") and not item.number(2)
        }

    def cgroup_driver(self) -> Optional[str]:
        """What a recent kubelet would adopt. None where the runtime does not say."""
        try:
            reply = self._call("RuntimeService/RuntimeConfig")
        except CallFailed as error:
            if error.code == UNIMPLEMENTED:
                return None
            raise
        if not reply.has(1):
            return None
        return "cgroupfs" if reply.message(1).number(1) else "systemd"

    def images(self) -> List[Json]:
        """Kubernetes' own images, and the pinned ones, also have `foreign`: see `foreign_architecture`."""
        images = [_image(image) for image in self._call("ImageService/ListImages").messages(1)]
        deadline = time.monotonic() + self._timeout
        for image in images:
            if (image["pinned"] or any(map(KUBERNETES_IMAGE.search, image["tags"]))) and time.monotonic() < deadline:
                image["foreign"] = self.foreign_architecture(image)
        return images

    def foreign_architecture(self, image: Json) -> Optional[str]:
        """The architecture that an image names, if this machine has another and no container runs the image."""
        try:
            arch = self.image_spec(image["id"])["architecture"]
            if not re.fullmatch(r"[\w-]{1,16}", arch) or _platform.runs_here(arch):
                return None
            in_use = {container["image"] for container in self.containers() if container["running"]}
        except (CallFailed, ValueError, LookupError, TypeError, RecursionError):  # reporting it is optional in CRI
            return None
        return _platform.named(arch) if in_use.isdisjoint([image["id"], *image["digests"]]) else None

    def image(self, reference: str) -> Optional[Json]:
        """The image that the kubelet would find under this name."""
        reply = self._call("ImageService/ImageStatus", field(1, field(1, reference)))
        return _image(reply.message(1)) if reply.has(1) else None

    def image_spec(self, reference: str) -> Json:
        """The image's OCI configuration. Raises LookupError or ValueError where the runtime does not report it."""
        info = self._call("ImageService/ImageStatus", field(1, field(1, reference)) + field(2, True)).mapping(2)
        spec: Json = json.loads(info["info"])["imageSpec"]
        return spec

    def image_directory(self) -> str:
        """Where the runtime keeps its images."""
        return self._call("ImageService/ImageFsInfo").messages(1)[0].message(2).text(1)

    def pull(self, reference: str, timeout: float = PULL_TIMEOUT) -> None:
        """Pull as kubeadm does: with no credentials but those in the runtime's own settings."""
        self._call("ImageService/PullImage", field(1, field(1, reference)), timeout)

    def sandboxes(self) -> List[Json]:
        return [
            {
                "id": item.text(1),
                "name": item.message(2).text(1),
                "uid": item.message(2).text(2),
                "namespace": item.message(2).text(3),
                "ready": item.number(3) == _SANDBOX_READY,
            }
            for item in self._call("RuntimeService/ListPodSandbox").messages(1)
        ]

    def containers(self) -> List[Json]:
        return [
            {
                "id": item.text(1),
                "sandbox": item.text(2),
                "name": item.message(3).text(1),
                "image": item.text(5),
                "running": item.number(6) == _CONTAINER_RUNNING,
            }
            for item in self._call("RuntimeService/ListContainers").messages(1)
        ]

    def _call(self, method: str, request: bytes = b"", timeout: Optional[float] = None) -> Message:
        return call(self.path, f"/runtime.{self.api}.{method}", request, timeout or self._timeout)


def socket_path(endpoint: str) -> str:
    return endpoint[len("unix://") :] if endpoint.startswith("unix://") else endpoint


def describe(endpoint: str) -> Json:
    """All that an audit asks. It never raises: `error` says why not, and `unimplemented` that CRI is off."""
    try:
        runtime = Runtime(endpoint)
        return {
            "name": runtime.name,
            "version": runtime.version,
            "api": runtime.api,
            "info": runtime.settings(),
            "cgroup_driver": runtime.cgroup_driver(),
            "images": runtime.images(),
        }
    except CallFailed as error:
        return {"error": str(error), "unimplemented": error.code == UNIMPLEMENTED}
    except ValueError:
        return {"error": f"{endpoint} does not answer in CRI", "unimplemented": False}


def sandboxes(endpoint: str) -> List[Json]:
    """The pods' sandboxes, each with `id`, `name`, `uid`, `namespace` and `ready`. Raises NodeError."""
    return Runtime(endpoint).sandboxes()


def containers(endpoint: str) -> List[Json]:
    """The containers, each with `id`, `sandbox`, `name`, `image` and `running`. Raises NodeError."""
    return Runtime(endpoint).containers()


def _image(image: Message) -> Json:
    return {"id": image.text(1), "tags": image.texts(2), "digests": image.texts(3), "pinned": bool(image.number(8))}


def _cut(config: Json, shown: Json) -> Json:
    kept: Json = {}
    for key, value in config.items():
        rule = shown.get(key, shown.get("*"))
        if isinstance(rule, dict) and isinstance(value, dict):
            kept[key] = _cut(value, rule)
        elif rule is True and (isinstance(value, (str, int)) or (key in shown and isinstance(value, list))):
            kept[key] = value
    return kept
