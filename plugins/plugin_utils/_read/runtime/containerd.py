# SPDX-License-Identifier: GPL-3.0-or-later
"""containerd, as it would start from its files."""

from __future__ import annotations

from dataclasses import replace
from typing import TypeVar

from ..._data.load import HOW_TO_ADD
from ..._data.runtimes import Release, releases
from ..._model.base import Problem
from ..._model.files import Files
from ..._model.runtime import Runtime
from .containerd_cri import Cri, broken_handlers, evaluate
from .containerd_hosts import hosts_problems
from .containerd_ignored import deprecated_settings, ignored_settings
from .daemon import Daemon, endpoint_of, stopped_by

CONFIG = "/etc/containerd/config.toml"
SOCKET = "/run/containerd/containerd.sock"

T = TypeVar("T")


def read_containerd(files: Files, daemon: Daemon) -> Runtime:
    runtime = Runtime("containerd", daemon.version, daemon.unit, daemon.binary, endpoint_of(SOCKET))
    runtime = replace(runtime, config_file=config_file(daemon))
    if daemon.problem:
        return stopped_by(runtime, daemon.problem)
    if daemon.release and daemon.release.newer_than_data:
        message = f"the rules of containerd {daemon.release.version.short} are not known: {HOW_TO_ADD}"
        return stopped_by(runtime, Problem(message, certain=False))
    *others, cri = readings(files, daemon)
    address = daemon.option("address", "a")
    runtime = replace(
        runtime,
        endpoint=endpoint_of(address.value if address else (cri.config and cri.config.address) or SOCKET),
        loads=cri.loads,
        cri_enabled=cri.enabled,
        problem=cri.problem,
        disabled_by=cri.switched_off[0].leaf.source if cri.switched_off else None,
        files=[document.path for document in cri.config.documents] if cri.config else [],
    )
    if not runtime.usable:
        return runtime
    found = [ignored_settings(files, each, config_file(daemon), CONFIG) for each in (cri, *others)]
    hosts = [hosts_problems(files, each) for each in (cri, *others)]
    return replace(
        runtime,
        sandbox_image=_agreed([each.image for each in (cri, *others)]),
        cgroup_driver=_agreed([each.driver for each in (cri, *others)]),
        reported_driver=_agreed([each.reported_driver for each in (cri, *others)]),
        oci_runtime=_agreed([each.oci_runtime for each in (cri, *others)]),
        hosts_files={name: one if all(each.get(name) for each in hosts) else None for name, one in hosts[0].items()},
        broken_handlers=_agreed([broken_handlers(each) for each in (cri, *others)]),
        deprecated=deprecated_settings(cri),
        ignored=[item for item in found[0] if all(item in each for each in found)],
    )


def config_file(daemon: Daemon) -> str:
    named = daemon.option("config", "c")
    return daemon.path(named.value) if named else CONFIG


def readings(files: Files, daemon: Daemon) -> list[Cri]:
    """How containerd reads its files. If its version is unknown, how each minor version that fits them best does."""
    if daemon.release:
        return [reading(files, daemon, daemon.release)]
    found = [reading(files, daemon, release) for release in releases("containerd") if release.has("cri_v1")]
    best = max(map(_progress, found))
    return [cri for cri in found if _progress(cri) == best]


def reading(files: Files, daemon: Daemon, release: Release) -> Cri:
    """A main file that is absent gives the defaults, unless a flag names it."""
    main = config_file(daemon)
    return evaluate(files, main if daemon.option("config", "c") or files.exists(main) else None, release)


def _progress(cri: Cri) -> tuple[bool, bool, bool]:
    return (bool(cri.loads), bool(cri.enabled), cri.problem is None)


def _agreed(values: list[T]) -> T | None:
    return values[0] if all(value == values[0] for value in values) else None
