# SPDX-License-Identifier: GPL-3.0-or-later
"""Compare a running runtime with its files."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from dataclasses import replace

from ....module_utils._host._fs import digest
from ..._base import imageref, version
from ..._base.secrets import mask
from ..._base.shapes import Json
from ..._formats.toml.toml import Leaf, Table, Unloadable, leaf_at, leaves
from ..._formats.toml.toml_struct import decode
from ..._model.base import Problem, Process, Setting, Source
from ..._model.evidence import Evidence
from ..._model.runtime import Runtime
from .. import loaded
from . import containerd
from .containerd_cri import Cri, driver_name
from .containerd_migration import CRI
from .daemon import Daemon

# Of each top-level directory: the name under which containerd reports CRI's directory in it, and the default.
_DIRECTORIES = {"root": ("rootDir", "/var/lib/containerd"), "state": ("stateDir", "/run/containerd")}


def with_running(evidence: Evidence, runtime: Runtime, daemons: list[Daemon]) -> Runtime:
    """`daemons` are the programs behind the runtime. The first reads the files, and the last serves CRI."""
    if not evidence.live:
        return runtime
    runtime = replace(runtime, running=None if runtime.dockershim else evidence.process(runtime.unit))
    # Fetch now what planning will need, which saves it a round trip.
    units = [path for daemon in daemons if daemon.service for path in loaded.by_systemd(evidence, daemon.service)]
    loaded.stamps(evidence.files, [*units, *loaded.by_runtime(evidence, runtime)])
    if not runtime.usable:
        return runtime
    answer = (evidence.ask("cri", runtime.endpoint) if runtime.endpoint else None) or {}
    runtime = _with_reported_defaults(evidence, runtime, answer)
    for daemon in daemons:
        if (process := evidence.process(daemon.unit)) and not runtime.pending:
            found = _unit_differences(evidence, daemon, process)
            if daemon is daemons[0] and not found:
                found = next(_file_differences(evidence, runtime, daemon, answer), None)
            runtime = replace(runtime, pending=found, pending_unit=daemon.unit if found else None)
    return replace(runtime, silence=_silence(evidence, runtime, daemons[0], answer))


def _with_reported_defaults(evidence: Evidence, runtime: Runtime, answer: Json) -> Runtime:
    """A distribution may build in another pause image, and the data may lack this release's."""
    reported, process = answer.get("info", {}).get("sandboxImage"), runtime.running
    if not reported or not process or (runtime.sandbox_image and runtime.sandbox_image.source):
        return runtime
    directories = {posixpath.dirname(path) for path in (*runtime.files, runtime.config_file) if path}
    paths = (*runtime.files, *directories, *filter(None, [runtime.config_dir]))
    untouched = not any(_is_newer(evidence, runtime.unit, path) for path in paths)
    same_program = version.parse(process.version) == version.parse(runtime.version)
    return replace(runtime, sandbox_image=Setting(reported)) if untouched and same_program else runtime


def _silence(evidence: Evidence, runtime: Runtime, daemon: Daemon, answer: Json) -> Problem | None:
    if runtime.dockershim:
        return None if evidence.process(daemon.unit) else Problem("Docker is not running", certain=False)
    if "error" not in answer:
        return None
    if answer.get("unimplemented"):
        return Problem(f"{runtime.title} runs, but does not serve CRI", certain=runtime.pending is None)
    if not runtime.running:
        return Problem(f"{runtime.title} is not running", certain=False)
    return Problem(f"{runtime.title} does not answer on {runtime.endpoint}: {mask(answer['error'])}", certain=False)


def _unit_differences(evidence: Evidence, daemon: Daemon, process: Process) -> Problem | None:
    running, installed = version.parse(process.version), version.parse(daemon.version)
    if running and installed and running != installed:
        return Problem(f"{daemon.name} {running} is running, and {installed} is installed")
    if not daemon.service:
        return None
    comparable = (
        daemon.direct
        and daemon.service.exact
        and posixpath.basename(process.binary) == posixpath.basename(daemon.binary or "")
    )
    args = evidence.ask("service", daemon.unit)["argv"][1:]
    if comparable and [word.value for word in daemon.args] != args:
        new = (word.source for word in daemon.args if word.value not in args)
        return Problem(
            f"{daemon.name} runs with other flags than its unit has", next(new, daemon.service.words[0].source)
        )
    # A process is not asked for its environment.
    paths = [each.source.file for each in daemon.service.environment.values() if each.source]
    return _older_than(evidence, daemon, paths if comparable else daemon.service.files)


def _file_differences(evidence: Evidence, runtime: Runtime, daemon: Daemon, answer: Json) -> Iterator[Problem]:
    info, main = answer.get("info", {}), Source(runtime.files[0]) if runtime.files else None
    image, running_image = runtime.sandbox_image, info.get("sandboxImage")
    if image and running_image and not imageref.same_image(image.value, running_image):
        message = f"{runtime.title} runs with the pause image {running_image}, and its files say {image.value}"
        yield Problem(message, image.source or main)
    release = daemon.release if runtime.name == "containerd" else None
    cri = containerd.reading(evidence.files, daemon, release) if release else None
    driver, running_driver = runtime.reported_driver, answer.get("cgroup_driver")
    if cri and not cri.split and runtime.cgroup_driver and "containerd" in info:
        driver, running_driver = runtime.cgroup_driver.value, _running_driver(cri, info)
    if driver and running_driver and driver != running_driver:
        message = f"{runtime.title} runs with the cgroup driver {running_driver}, and its files say {driver}"
        yield Problem(message, (runtime.cgroup_driver and runtime.cgroup_driver.source) or main)
    older = _older_than(evidence, daemon, runtime.files)
    # The pause image that cri-dockerd reports is its own flag, and says nothing of dockerd's file.
    if older and (not running_image or runtime.name == "docker"):
        yield older
    elif older and cri:
        yield from _other_differences(cri, daemon, info)


def _running_driver(cri: Cri, info: Json) -> str | None:
    containerd_table = info["containerd"]
    handler = containerd_table.get("runtimes", {}).get(containerd_table.get("defaultRuntimeName"), {})
    options = {key: Leaf(value) for key, value in (handler.get("options") or {}).items()}
    try:
        setting = leaf_at(decode(options, cri.release.keys["runc"], any_case=False), "SystemdCgroup")
    except Unloadable:
        return None
    return driver_name(bool(setting.value or info.get("systemdCgroup")))


def _other_differences(cri: Cri, daemon: Daemon, info: Json) -> Iterator[Problem]:
    """Each written value that containerd 1.x reports too, under the same name in camel case."""
    reported = {tuple(map(_folded, keys)): value for keys, value in _flattened(info)}
    registry: Table = {"config_path": Leaf("")} | cri.registry
    for keys, leaf in leaves(cri.runtime | {"registry": registry}):
        running = reported.get(tuple(map(_folded, keys)))
        filled_in = leaf.value == "" and keys[-1] != "config_path"
        if type(running) is type(leaf.value) and running != leaf.value and not filled_in:
            yield Problem(f"containerd runs with another {keys[-1]} than its files have", leaf.source)
    for key, (name, default) in _DIRECTORIES.items():
        leaf = leaf_at(cri.config.directories if cri.config else {}, key, default=default)
        directory = posixpath.join(leaf.value, CRI)
        if name in info and posixpath.normpath(info[name]) != posixpath.normpath(directory) and not daemon.option(key):
            yield Problem(f"containerd runs with another {key} than its files have", leaf.source)
    handlers = info.get("containerd", {}).get("runtimes", cri.handlers)
    if (handlers.keys() ^ cri.handlers.keys()) - {"untrusted"}:
        yield Problem("containerd runs with other runtimes than its files have")


def _flattened(table: Json, keys: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], object]]:
    for key, value in table.items():
        yield from _flattened(value, (*keys, key)) if isinstance(value, dict) else [((*keys, key), value)]


def _folded(key: str) -> str:
    return key.replace("_", "").lower()


def _older_than(evidence: Evidence, daemon: Daemon, paths: list[str]) -> Problem | None:
    path = next((path for path in paths if _is_newer(evidence, daemon.unit, path)), None)
    return Problem(f"{path} was changed after {daemon.name} started", Source(path)) if path else None


def _is_newer(evidence: Evidence, unit: str, path: str) -> bool:
    entry = evidence.files.get(path)
    planned = entry.kind == "file" and not entry.blanked and entry.sha256 != digest(entry.data)
    return planned or loaded.is_younger(evidence, unit, path)
