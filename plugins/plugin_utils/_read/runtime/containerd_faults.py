# SPDX-License-Identifier: GPL-3.0-or-later
"""Settings with which containerd starts, and its CRI plugin does not."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..._formats.toml.toml import Table, first_source, leaf_at, table_at
from ..._model.base import Problem
from .containerd_migration import CRI, IMAGES, RUNTIME

RUNC_V2 = "io.containerd.runc.v2"
LINUX_V1 = "io.containerd.runtime.v1.linux"
REMOVED_SHIMS = (LINUX_V1, "io.containerd.runc.v1")

# Some builds have the last two. Any other is a proxy plugin.
_SNAPSHOTTERS = ("overlayfs", "native", "btrfs", "devmapper", "zfs", "blockfile", "erofs", "fuse-overlayfs", "stargz")
_DURATION = re.compile(r"[-+]?(?:0|(?:(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:ns|us|\u00b5s|\u03bcs|ms|s|m|h))+)")


def first_fault(
    server: Table, runtime: Table, images: Table, registry: Table, split: bool, proxies: set[str]
) -> tuple[str, Problem | None]:
    """The fault, and the plugin that fails on it in containerd 2."""
    faults = {
        RUNTIME: (
            *_handlers(table_at(runtime, "containerd")),
            *(_cni(table_at(runtime, "cni")) if split else _legacy(runtime)),
            *_duration(runtime, "drain_exec_sync_io_timeout"),
        ),
        IMAGES: (
            *_registry(registry),
            *_duration(images, "image_pull_progress_timeout"),
            *_snapshotter(images if split else table_at(images, "containerd"), split, proxies),
        ),
        CRI: tuple(_duration(server, "stream_idle_timeout")),
    }
    return next(((plugin, found[0]) for plugin, found in faults.items() if found), (CRI, None))


def handler_faults(handler: Table, split: bool, proxies: set[str]) -> Iterator[Problem]:
    """Why no pod starts with one of the runtimes."""
    shim = leaf_at(handler, "runtime_type")
    if split and shim.value in REMOVED_SHIMS:
        yield Problem(f"containerd 2 lacks the shim {shim.value}: use {RUNC_V2}", shim.source)
    if leaf_at(handler, "snapshotter").value == "aufs":  # installers name others that are set up only when needed
        yield from _snapshotter(handler, split, proxies)


def _snapshotter(table: Table, split: bool, proxies: set[str]) -> Iterator[Problem]:
    leaf = leaf_at(table, "snapshotter")
    if not leaf.value or leaf.value in (*_SNAPSHOTTERS, *proxies):
        return
    if leaf.value != "aufs":
        yield Problem("snapshotter names one that is neither built in nor among the proxy_plugins", leaf.source)
    elif split:
        yield Problem("containerd 2 lacks the snapshotter aufs: use overlayfs, and pull the images again", leaf.source)


def _handlers(containerd: Table) -> Iterator[Problem]:
    handlers, default = containerd["runtimes"], leaf_at(containerd, "default_runtime_name")
    if not default.value:
        yield Problem("default_runtime_name is empty", default.source)
    elif default.value not in handlers and default.document:
        yield Problem("default_runtime_name names a runtime that has no table", default.source)
    elif default.value not in handlers:
        yield Problem("the runtimes table replaces the built-in one, and lacks runc", first_source(handlers))
    for handler in handlers.values():
        devices = leaf_at(handler, "privileged_without_host_devices_all_devices_allowed")
        if devices.value and not leaf_at(handler, "privileged_without_host_devices").value:
            yield Problem(f"{devices.keys[-1].lower()} needs privileged_without_host_devices", devices.source)
        kind = leaf_at(handler, "io_type")
        if kind.value not in (None, "", "fifo", "streaming"):
            yield Problem("io_type is neither fifo nor streaming", kind.source)


def _legacy(cri: Table) -> Iterator[Problem]:
    containerd = table_at(cri, "containerd")
    handlers = containerd["runtimes"]
    default = handlers.get(leaf_at(containerd, "default_runtime_name").value, {})
    settings = [(cri, "systemd_cgroup", default), (containerd, "no_pivot", default)]
    settings += [(handler, key, handler) for handler in handlers.values() for key in ("runtime_engine", "runtime_root")]
    for table, key, handler in settings:
        if leaf_at(table, key).value and leaf_at(handler, "runtime_type").value != LINUX_V1:
            yield Problem(f"{key} works only with the shim {LINUX_V1}; runc has options for it", table[key].source)
    untrusted = leaf_at(containerd, "untrusted_workload_runtime", "runtime_type")
    if untrusted.value and "untrusted" in handlers:
        yield Problem("untrusted_workload_runtime and runtimes.untrusted are both set", untrusted.source)


def _cni(cni: Table) -> Iterator[Problem]:
    directory = leaf_at(cni, "bin_dir")
    if directory.value and leaf_at(cni, "bin_dirs").value not in (None, [], ["/opt/cni/bin"]):
        yield Problem("cni.bin_dir and cni.bin_dirs are both set", directory.source)


def _registry(registry: Table) -> Iterator[Problem]:
    path = leaf_at(registry, "config_path")
    which = "config_path" if path.document else "this release's built-in config_path"
    if path.value and registry.get("mirrors"):
        yield Problem(f"registry.mirrors cannot be used with {which}", first_source(registry["mirrors"]) or path.source)
    for host in table_at(registry, "configs").values():
        if path.value and "tls" in host:
            yield Problem(f"registry.configs.tls cannot be used with {which}", first_source(host["tls"]) or path.source)


def _duration(table: Table, key: str) -> Iterator[Problem]:
    leaf = leaf_at(table, key)
    if leaf.value and not _DURATION.fullmatch(leaf.value):
        yield Problem(f"{key} is not a duration such as 5m0s", leaf.source)
