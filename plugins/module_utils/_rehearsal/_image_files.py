# SPDX-License-Identifier: GPL-3.0-or-later
"""Find an image's files where the runtime has unpacked them: in one directory for each layer. No container is made."""

import contextlib
import hashlib
import json
import os
from typing import Dict, List, NamedTuple, Optional

from .._common._process import NodeError, run
from .._common._types import Json
from .._runtime import _cri, _grpc
from .._runtime._image_store import open_store
from .._runtime._protobuf import Message, field

_SECONDS = 30
_CONTAINERD = "/run/containerd/containerd.sock"


class Image(NamedTuple):
    layers: List[str]  # the topmost first
    entrypoint: List[str]
    command: List[str]
    environment: Dict[str, str]
    directory: Optional[str]


def image_files(runtime: Json, name: str) -> Image:
    """Pull the image if the node lacks it. `runtime` has its `name` and `endpoint`."""
    try:
        store = open_store(runtime)
        if not store.find(name):
            store.pull(name)
        return _of_docker(name) if runtime["name"] == "docker" else _of_cri(runtime, name)
    except NodeError as error:
        raise NodeError(f"cannot get the files of {name}: {error}") from None
    except (OSError, LookupError, ValueError):
        raise NodeError(f"cannot get the files of {name}: {runtime['name']} does not keep them as overlays") from None


def _of_cri(runtime: Json, name: str) -> Image:
    daemon = _cri.Runtime(runtime["endpoint"], _SECONDS)
    spec, store = daemon.image_spec(name), daemon.image_directory()
    if runtime["name"] == "containerd":  # the directory is named after the snapshotter
        layers = _snapshot(daemon.path, "k8s.io", store.rpartition(".")[2], spec["rootfs"]["diff_ids"])
    else:
        layers = storage_layers(os.path.dirname(store), (daemon.image(name) or {})["id"])
    return _image(layers, spec.get("config") or {})


def _of_docker(name: str) -> Image:
    found = _docker("image", "inspect", "--format", "{{json .}}", "--", name)
    data = (found.get("GraphDriver") or {}).get("Data")
    if data:
        layers = [data["UpperDir"], *filter(None, data.get("LowerDir", "").split(":"))]
    else:  # containerd keeps Docker's images
        info = _docker("info", "--format", "{{json .}}")
        path = (info.get("Containerd") or {}).get("Address") or _CONTAINERD
        layers = _snapshot(path, "moby", info["Driver"], found["RootFS"]["Layers"])
    return _image(layers, found["Config"])


def _docker(*arguments: str) -> Json:
    result = run(["docker", *arguments], _SECONDS)
    if result.status:
        raise NodeError(result.stderr_summary)
    found: Json = json.loads(result.out)
    return found


def _image(layers: List[str], config: Json) -> Image:
    if not layers or not all(map(os.path.isdir, layers)):
        raise LookupError
    environment = {name: value for name, _, value in (entry.partition("=") for entry in config.get("Env") or ())}
    entrypoint, command = config.get("Entrypoint") or [], config.get("Cmd") or []
    return Image(layers, entrypoint, command, environment, config.get("WorkingDir") or None)


def _snapshot(path: str, namespace: str, snapshotter: str, diff_ids: List[str]) -> List[str]:
    """Only a view tells a snapshot's directories. Ours has no lease, so containerd collects it if we are killed."""
    chain = diff_ids[0]
    for diff_id in diff_ids[1:]:
        chain = "sha256:" + hashlib.sha256(f"{chain} {diff_id}".encode()).hexdigest()
    view = field(1, snapshotter) + field(2, f"lockstep-{os.urandom(8).hex()}")

    def call(method: str, request: bytes) -> Message:
        method = f"/containerd.services.snapshots.v1.Snapshots/{method}"
        return _grpc.call(path, method, request, _SECONDS, [("containerd-namespace", namespace)])

    try:
        [mount] = call("View", view + field(3, chain)).messages(1)
    finally:
        with contextlib.suppress(_grpc.CallFailed):
            call("Remove", view)
    if mount.text(1) == "bind":
        return [mount.text(2)]
    return [layer for option in mount.texts(4) if option.startswith("lowerdir=") for layer in option[9:].split(":")]


def storage_layers(root: str, image_id: str) -> List[str]:
    """In containers/storage, which CRI-O uses."""
    images, layers = (_by_id(f"{root}/overlay-{kind}/{kind}.json") for kind in ("images", "layers"))
    found, layer = [], images[image_id.rpartition(":")[2]]["layer"]
    while layer:
        found.append(f"{root}/overlay/{layer}/diff")
        layer = layers[layer].get("parent")
    return found


def _by_id(path: str) -> Dict[str, Json]:
    with open(path, "rb") as stream:
        return {record["id"]: record for record in json.load(stream)}
