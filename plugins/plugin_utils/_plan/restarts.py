# SPDX-License-Identifier: GPL-3.0-or-later
"""Tell the node which services a draft restarts, and what each runs before and after.

Both sides are given, as a restore and a rollback prove the old one just as a repair proves the new.
"""

from __future__ import annotations

import posixpath

from ...module_utils import _guards
from .._model.issue import Service
from .._model.kubelet import Kubelet
from .._model.node import Node
from .._read.files import Files
from .._read.systemd import read_service
from .draft import Draft, Json

_HEALTHZ = ("127.0.0.1", 10248)
_PROGRAMS = {"containerd": "containerd", "cri-o": "crio", "docker": "cri-dockerd"}


def unit_of(node: Node, service: Service) -> str:
    """Under dockershim, the runtime's unit is the kubelet's."""
    return node.runtime.unit if service == "runtime" and node.runtime else "kubelet"


def describe_restarts(draft: Draft) -> list[Json]:
    """The runtime comes first: the kubelet needs it."""
    units = sorted({unit_of(draft.node, service) for service in draft.restarts}, key=lambda unit: unit == "kubelet")
    return [_service(draft, unit) for unit in units]


def _service(draft: Draft, unit: str) -> Json:
    before = draft.before.node
    old, new = _setup(before, draft.original.files, unit), _setup(draft.node, draft.files, unit)
    packages = draft.package_change
    if unit == "kubelet" and packages and "kubelet" in packages["previous"]:
        new["version"] = packages["version"]
    return {
        "unit": unit,
        "required": unit != "kubelet" or _must_run(before),
        "reload": _reload_is_enough(draft, old, new),
        "guards": _read_with(before, draft.original.files, unit),
        "old": old,
        "new": new,
    }


def _setup(node: Node, files: Files, unit: str) -> Json:
    service = read_service(files, unit, node.machine.hostname if node.machine else None)
    runtime = node.runtime if unit != "kubelet" else None
    usable = runtime if runtime and runtime.usable else None
    return {
        "program": _PROGRAMS[runtime.name] if runtime else "kubelet",
        "words": [word.value for word in service.words] if service and service.exact else [],
        "environment": {name: each.value for name, each in service.environment.items()} if service else {},
        "config": runtime.config_file if runtime else None,
        "endpoint": usable.endpoint if usable else None,
        "image": usable.sandbox_image.value if usable and usable.sandbox_image else None,
        "healthz": _healthz(node.kubelet) if node.kubelet and not runtime else None,
        "version": None,
        "awaits_kubeadm": unit == "kubelet" and _awaits_kubeadm(node, files),
    }


def _awaits_kubeadm(node: Node, files: Files) -> bool:
    """Such a kubelet exits at once, and is meant to."""
    config = node.kubelet.config_file if node.kubelet else None
    return config is not None and not _must_run(node) and not files.exists(config)


def _must_run(node: Node) -> bool:
    """Until `init` or `join`, a kubelet has no configuration and is restarted by systemd for ever."""
    return node.kubeadm.joined or node.kubeadm.pod("etcd") is not None


def _healthz(kubelet: Kubelet) -> list[str | int] | None:
    def setting(flag_name: str, key: str, default: object) -> str:
        flag = kubelet.flag(flag_name)
        value = flag.value if flag else kubelet.config.get(key)
        return str(default if value in (None, "") else value)

    address = setting("healthz-bind-address", "healthzBindAddress", _HEALTHZ[0])
    port = setting("healthz-port", "healthzPort", _HEALTHZ[1])
    if not port.isdecimal() or int(port) == 0:
        return None
    return [{"0.0.0.0": "127.0.0.1", "::": "localhost"}.get(address, address), int(port)]


def _reload_is_enough(draft: Draft, old: Json, new: Json) -> bool:
    """CRI-O reloads its pause image, from files alone, and only from folders that it has known since its start."""
    before, after = draft.before.node.runtime, draft.node.runtime
    if new["program"] != "crio" or not (before and after and before.usable) or "runtime" in draft.takes_pending:
        return False
    folder = before.config_dir
    return not (
        before.pause_overridden
        or any(old[part] != new[part] for part in ("words", "environment"))
        or (before.cgroup_driver and before.cgroup_driver.value) != (after.cgroup_driver and after.cgroup_driver.value)
        or (folder and draft.files.exists(folder) and not draft.original.files.exists(folder))
    )


def _read_with(node: Node, files: Files, unit: str) -> Json:
    """What else the service loads, as it was read: its files, and the folders where more could appear."""
    service = read_service(files, unit, node.machine.hostname if node.machine else None)
    paths = [*service.files, *(each.value for each in service.environment_files)] if service else []
    folders: list[str | None] = [f"/etc/systemd/system/{unit}.service.d"]
    if unit != "kubelet" and node.runtime:
        paths += [*node.runtime.files, *filter(None, [node.runtime.config_file])]
        folders.append(node.runtime.config_dir)
    elif node.kubelet:
        paths += filter(None, [node.kubelet.config_file])
        drop_ins = node.kubelet.flag("config-dir")
        folders.append(drop_ins.value if drop_ins else None)
        paths += files.children(drop_ins.value) if drop_ins and drop_ins.value else []
    folders += [folder for folder in map(posixpath.dirname, paths) if folder.endswith(".d")]
    entries = (files.get(path) for path in filter(None, [*paths, *folders]))
    return {
        entry.path: _guards.stamp({"kind": entry.kind, "sha256": entry.sha256, "names": entry.names})
        for entry in entries
        if entry.kind != "unreadable"
    }
