# SPDX-License-Identifier: GPL-3.0-or-later
"""A static pod's main container, as the kubelet would start it."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from .._base.shapes import Json, mapping, mappings, sequence, text, texts
from .._base.text import decode
from .._read.kubeadm.manifests import Manifest
from . import answers

if TYPE_CHECKING:
    from ...module_utils._common._protocol import HttpProbe, PodMount, TrialPod

_REFERENCE = re.compile(r"\$\$|\$\(([^)]*)\)")


def pod_of(
    manifest: Manifest, written: Mapping[str, bytes], node_name: str, address: str, ready: HttpProbe
) -> TrialPod:
    """`written` has the files that the host does not have yet."""
    spec, container = mapping(manifest.document.get("spec")), mapping(manifest.document.get(*manifest.container))
    environment = _environment(container, node_name, address)
    security = {**mapping(spec.get("securityContext")), **mapping(container.get("securityContext"))}
    groups = [security.get("runAsGroup"), *sequence(security.get("supplementalGroups"))]
    groups += [security["fsGroup"]] if "fsGroup" in security else []
    mounts = [_mount(spec, each, written) for each in mappings(container.get("volumeMounts"))]
    return {
        "image": text(container.get("image")),
        "command": [_expanded(word, environment) for word in texts(container.get("command"))],
        "arguments": [_expanded(word, environment) for word in texts(container.get("args"))],
        "environment": answers.without_proxies(environment),
        "directory": text(container.get("workingDir")) or None,
        "user": _number(security.get("runAsUser")),
        "groups": [*map(_number, groups)],
        "reads": [],
        "memory_limit": _bytes(mapping(mapping(container.get("resources")).get("limits")).get("memory")),
        "mounts": mounts,
        "files": {
            place: decode(content)
            for path, content in written.items()
            for mount in mounts
            if mount["source"] and (place := moved(path, mount["source"], mount["path"]))
        },
        "edits": [],
        "encryption_config": None,
        "ready": ready,
        "probes": list(_probes(container, address)),
    }


def on_host(pod: TrialPod, path: str) -> str | None:
    """Where the host has what the pod sees at this path."""
    mount = mount_of(pod, path)
    return moved(path, mount["path"], mount["source"]) if mount and mount["source"] else None


def mount_of(pod: TrialPod, path: str) -> PodMount | None:
    holding = [mount for mount in pod["mounts"] if moved(path, mount["path"], "/")]
    return max(holding, key=lambda mount: len(mount["path"]), default=None)


def moved(path: str, old: str, new: str) -> str | None:
    """The path with `new` in place of its directory `old`. None if it is not in there."""
    path, old = posixpath.normpath(path), old.rstrip("/")
    return posixpath.normpath(f"{new.rstrip('/')}{path[len(old) :]}/") if f"{path}/".startswith(f"{old}/") else None


def _number(value: Any) -> int:
    return value if isinstance(value, int) else 0


def _bytes(quantity: Any) -> int | None:
    parts = re.fullmatch(r"(\d{1,18}(?:\.\d{1,9})?)(?:([kKMGT])(i?))?", str(quantity))
    if parts is None:
        return None
    return int(float(parts[1]) * (1024 if parts[3] else 1000) ** " KMGT".index((parts[2] or " ").upper()))


def _expanded(word: str, environment: Mapping[str, str]) -> str:
    return _REFERENCE.sub(lambda match: "$" if match[0] == "$$" else environment.get(match[1], match[0]), word)


def _environment(container: Json, node_name: str, address: str) -> dict[str, str]:
    fields = {"spec.nodeName": node_name, "metadata.namespace": "kube-system"}
    fields |= {f"status.{name}": address for name in ("podIP", "podIPs", "hostIP", "hostIPs")}
    found: dict[str, str] = {}
    for variable in mappings(container.get("env")):
        field = text(mapping(mapping(variable.get("valueFrom")).get("fieldRef")).get("fieldPath"))
        if text(variable.get("name")) and (field in fields or "valueFrom" not in variable):
            found[text(variable.get("name"))] = fields.get(field) or _expanded(text(variable.get("value")), found)
    return found


def _mount(spec: Json, mount: Json, written: Mapping[str, bytes]) -> PodMount:
    name, path = text(mount.get("name")), text(mount.get("mountPath"))
    volume = next((volume for volume in mappings(spec.get("volumes")) if volume.get("name") == name), None)
    on_node = mapping(mapping(volume).get("hostPath"))
    host_path = text(on_node.get("path"))
    source = posixpath.normpath(posixpath.join("/", host_path, text(mount.get("subPath")))) if host_path else None
    is_to_come = host_path and any(moved(each, host_path, "/") for each in written)
    return {
        "name": name,
        "defined": volume is not None,
        "path": posixpath.normpath(posixpath.join("/", path)),
        "source": source,
        "writable": mount.get("readOnly") is not True,
        "host_path": host_path,
        "type": "" if is_to_come else text(on_node.get("type")),
    }


def _probes(container: Json, address: str) -> Iterator[HttpProbe]:
    """Those whose failure makes the kubelet restart the container. One with headers may bring its own credentials."""
    ports = {port.get("name"): port.get("containerPort") for port in mappings(container.get("ports"))}
    for name in ("startupProbe", "livenessProbe"):
        get = mapping(mapping(container.get(name)).get("httpGet"))
        port = ports.get(get["port"]) if text(get.get("port")) else get.get("port")
        if isinstance(port, int) and not get.get("httpHeaders"):
            yield {
                "name": name,
                "host": text(get.get("host")) or address,
                "port": port,
                "path": text(get.get("path")) or "/",
                "secure": get.get("scheme") == "HTTPS",
            }
