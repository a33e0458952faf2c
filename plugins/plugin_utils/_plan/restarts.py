# SPDX-License-Identifier: GPL-3.0-or-later
"""Describe for the node which services a change set restarts, and what each runs before and after.

The node needs both: a repair verifies the new setup, and a restore or a rollback verifies the old one.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from ...module_utils._change._readiness import STATUS_SECONDS
from .._fixes import diagnostic
from .._fixes.change_set import ChangeSet
from .._formats.systemd.systemd import read_service
from .._model.files import Files
from .._model.kubelet import Kubelet
from .._model.node import Node
from .._policy.kubelet_steps import runs_static_pods
from . import pending

if TYPE_CHECKING:
    from ...module_utils._common._protocol import GuardedService, Neighbour, OwnNode, Service, Setup


_HEALTHZ = ("127.0.0.1", 10248)
_SECONDS = {"h": 3600, "m": 60, "s": 1}
_DURATION = re.compile(r"(\d+(?:\.\d+)?)(h|m(?!s)|s)")
_BINARIES = {"containerd": "containerd", "cri-o": "crio", "docker": "cri-dockerd"}


def unit_of(node: Node, service: diagnostic.Service) -> str:
    """Under dockershim, the runtime's unit is the kubelet's."""
    return node.runtime.unit if service == "runtime" and node.runtime else "kubelet"


def describe_restarts(change_set: ChangeSet) -> list[Service]:
    """The runtime comes first: the kubelet needs it."""
    units = sorted(
        {unit_of(change_set.node, service) for service in change_set.restarts}, key=lambda unit: unit == "kubelet"
    )
    return [_service(change_set, unit) for unit in units]


def needs_daemon_reload(change_set: ChangeSet, services: list[Service]) -> bool:
    paths = [*change_set.edits, *(path for service in services for path in service["accepted"])]
    return any("/systemd/system" in path for path in paths) or change_set.package_change is not None


def objections(change_set: ChangeSet, services: list[Service]) -> dict[str, str]:
    """By unit, the pending edit that forbids its restart. A kubelet that waits for kubeadm serves nothing yet."""
    reload = needs_daemon_reload(change_set, services)
    found = {
        each["unit"]: pending.objection(change_set, each["unit"], each, reload) for each in services if each["required"]
    }
    return {unit: reason for unit, reason in found.items() if reason}


def describe_node(change_set: ChangeSet) -> OwnNode | None:
    """What `module_utils/_change/_readiness.py` needs to see the Node Ready again."""
    kubeadm, kubelet = change_set.node.kubeadm, change_set.node.kubelet
    own = kubeadm.api.own_node if kubeadm.api else None
    name = own.name if own else kubeadm.node_name
    if not (kubeadm.joined and name and kubelet and kubelet.kubeconfig):
        return None
    flag = kubelet.flag("node-status-update-frequency")
    period = str(flag.value if flag else kubelet.config.get("nodeStatusUpdateFrequency"))
    seconds = sum(float(number) * _SECONDS[unit] for number, unit in _DURATION.findall(period[:40]))
    server = kubeadm.api.own_server if kubeadm.api else None
    return {
        "name": name,
        "kubeconfig": kubelet.kubeconfig,
        "status_seconds": seconds or STATUS_SECONDS,
        "own_server_down": bool(server and server.down),
    }


def _service(change_set: ChangeSet, unit: str) -> Service:
    before = change_set.before.node
    old, new = _setup(before, change_set.original.files, unit), _setup(change_set.node, change_set.files, unit)
    packages = change_set.package_change
    if unit == "kubelet" and packages and "kubelet" in packages["previous"]:
        new["version"] = packages["version"]
    if running := pending.running_command(change_set, unit, old["words"]):
        old.update({"words": running, "overrides_files": True})
    reload = _reload_is_enough(change_set, old, new)
    others = (
        [] if unit == "kubelet" else [other for other in ("kubelet", "docker") if change_set.original.process(other)]
    )
    return {
        **_watched(change_set, unit, reload),
        "reload": reload,
        "neighbours": [_neighbour(change_set, other) for other in others],
        "old": old,
        "new": new,
    }


def _neighbour(change_set: ChangeSet, unit: str) -> Neighbour:
    """Only the node knows whether systemd restarts it too."""
    watched = _watched(change_set, unit)
    return {
        **watched,
        "unsafe": watched["required"] and pending.objection(change_set, unit, watched, daemon_reload=False),
    }


def _watched(change_set: ChangeSet, unit: str, reload: bool = False) -> GuardedService:
    required = unit != "kubelet" or _must_run(change_set.before.node)
    return {"unit": unit, "required": required, **pending.watch(change_set, unit, reload)}


def _setup(node: Node, files: Files, unit: str) -> Setup:
    service = read_service(files, unit, node.machine.hostname if node.machine else None)
    runtime = node.runtime if unit != "kubelet" else None
    usable = runtime if runtime and runtime.usable else None
    return {
        "program": _BINARIES[runtime.name] if runtime else "kubelet",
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
    return node.kubeadm.joined or node.kubeadm.pod("etcd") is not None or runs_static_pods(node)


def _healthz(kubelet: Kubelet) -> tuple[str, int] | None:
    def setting(flag_name: str, key: str, default: object) -> str:
        flag = kubelet.flag(flag_name)
        value = flag.value if flag else kubelet.config.get(key)
        return str(default if value in (None, "") else value)

    address = setting("healthz-bind-address", "healthzBindAddress", _HEALTHZ[0])
    port = setting("healthz-port", "healthzPort", _HEALTHZ[1])
    if not port.isdecimal() or int(port) == 0:
        return None
    return {"0.0.0.0": "127.0.0.1", "::": "localhost"}.get(address, address), int(port)


def _reload_is_enough(change_set: ChangeSet, old: Setup, new: Setup) -> bool:
    """CRI-O reloads its pause image, from files alone, and only from directories that it has known since its start."""
    before, after = change_set.before.node.runtime, change_set.node.runtime
    if new["program"] != "crio" or not (before and after and before.usable) or "runtime" in change_set.takes_pending:
        return False
    directory = before.config_dir
    return not (
        before.pause_overridden
        or (old["words"], old["environment"]) != (new["words"], new["environment"])
        or (before.cgroup_driver and before.cgroup_driver.value) != (after.cgroup_driver and after.cgroup_driver.value)
        or (directory and change_set.files.exists(directory) and not change_set.original.files.exists(directory))
    )
