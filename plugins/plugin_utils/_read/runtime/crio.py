# SPDX-License-Identifier: GPL-3.0-or-later
"""CRI-O, as it would start from its files, its environment and its flags."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice

from ..._base import imageref
from ..._base.errors import present
from ..._base.secrets import mask
from ..._base.shapes import Json
from ..._data.runtimes import Release, releases
from ..._formats.toml import toml
from ..._formats.toml.toml import Document, Leaf, Table, Unloadable, leaf_at, leaves, merged, table_at
from ..._formats.toml.toml_struct import decode
from ..._model.base import Problem, Setting, Source
from ..._model.files import Files
from ..._model.runtime import CGROUP_DRIVER, PAUSE_IMAGE, REGISTRY, Ignored, Runtime
from .crio_registries import load_registries
from .daemon import Daemon, endpoint_of, stopped_by

CONFIG = "/etc/crio/crio.conf"
DROP_INS = "/etc/crio/crio.conf.d"
SOCKET = "/run/crio/crio.sock"
PAUSE_KEYS = ("crio", "image", "pause_image")
PAUSE_FLAG, PAUSE_VARIABLE = "pause-image", "CONTAINER_PAUSE_IMAGE"
MAX_FILES = 500

_MAX_IGNORED = 20
_DEFAULT_SLICE = "system.slice"
_BACKUP = re.compile(
    r"(?:~|[._-](?:bak|bk|backup|old|orig|save|sav|rpmsave|rpmnew|rpmorig|(?:dpkg|ucf)-\w+|[\d_-]{6,}))$"
)
_SUBJECTS = {"pause_image": PAUSE_IMAGE, "cgroup_manager": CGROUP_DRIVER}


@dataclass(frozen=True)
class Config:
    documents: list[Document]
    decoded: list[Table]  # of each document
    table: Table  # of all


def read_crio(files: Files, daemon: Daemon) -> Runtime:
    main, directory = locations(daemon)
    runtime = Runtime("cri-o", daemon.version, daemon.unit, daemon.binary, endpoint_of(SOCKET))
    runtime = replace(runtime, config_file=main, config_dir=directory)
    if daemon.problem:
        return stopped_by(runtime, daemon.problem)
    try:
        config = load(files, daemon)
        runtime = _with_settings(runtime, daemon, config)
        _validate(runtime, daemon, config)
        listed = registries(files, daemon)
    except Unloadable as error:
        return stopped_by(replace(runtime, sandbox_image=None, cgroup_driver=None, reported_driver=None), error.problem)
    ignored = chain(_ignored_insecure(daemon, config, listed), _ignored(runtime, config))
    return replace(runtime, ignored=list(islice(ignored, _MAX_IGNORED)))


def locations(daemon: Daemon) -> tuple[str | None, str | None]:
    """The main file and the directory of drop-ins. An empty flag disables either."""
    main = daemon.option("config", "c", variable="CONTAINER_CONFIG") or Setting(CONFIG)
    directory = daemon.option("config-dir", "d", variable="CONTAINER_CONFIG_DIR") or Setting(DROP_INS)
    return (daemon.path(main.value) if main.value else None, daemon.path(directory.value) if directory.value else None)


def load(files: Files, daemon: Daemon) -> Config:
    """Raises Unloadable."""
    main, directory = locations(daemon)
    named = daemon.option("config", "c", variable="CONTAINER_CONFIG")
    paths = [main] if main and (named or files.exists(main)) else []
    paths += _walk(files, directory) if directory and files.exists(directory) else []
    documents = list(map(_reader(daemon).read, [files.get(path) for path in paths]))
    decoded = [decode(document.table, releases("cri-o")[-1].keys, any_case=True) for document in documents]
    table: Table = {}
    for one in decoded:
        handlers = table_at(table, "crio", "runtime", "runtimes") | table_at(one, "crio", "runtime", "runtimes")
        table = merged(table, one)
        if handlers:  # a later file replaces a handler entirely
            table = {"crio": table["crio"] | {"runtime": table["crio"]["runtime"] | {"runtimes": handlers}}}
    return Config(documents, decoded, table)


def registries(files: Files, daemon: Daemon) -> dict[str, Json]:
    """Those of registries.conf, by prefix. Raises Unloadable."""
    return load_registries(files, _reader(daemon))


def insecure_registries(daemon: Daemon, config: Config) -> list[Setting]:
    """The hosts and networks in CRI-O's own setting, whether or not this release still heeds it."""
    variable = daemon.option(variable="CONTAINER_INSECURE_REGISTRY")
    given = daemon.options("insecure-registry") or ([variable] if variable else [])
    leaf = leaf_at(config.table, "crio", "image", "insecure_registries", default=[])
    written = given or [Setting(one, leaf.source) for one in leaf.value]
    return [Setting(name.strip(), one.source) for one in written for name in one.value.split(",") if name.strip()]


def is_backup(path: str) -> bool:
    return bool(_BACKUP.search(posixpath.basename(path)))


def _reader(daemon: Daemon) -> toml.Reader:
    toml_1_1 = True if daemon.release and daemon.release.has("reads_toml_1_1") else None
    return toml.Reader({"bom": True, "inline_lines": toml_1_1, "last_comma": toml_1_1})


def _walk(files: Files, top: str) -> list[str]:
    """Every file, whatever its name. A link is opened as a file, even one to a directory."""
    found = []
    waiting = [files.get(top)]
    for _ in range(MAX_FILES):
        entry = waiting.pop()
        if entry.kind != "directory":
            found.append(entry.path)
        elif entry.link and not (entry.path == files.get(top).path and top.endswith("/")):
            raise Unloadable(
                Problem(f"{entry.path} is a link to a directory, which CRI-O opens as a file", Source(entry.path))
            )
        else:
            waiting += [files.get(path) for path in reversed(files.children(entry.path))]
        if not waiting:
            return found
    raise Unloadable(Problem(f"{top} holds more than {MAX_FILES} files", Source(top), certain=False))


def _setting(daemon: Daemon, config: Config, table: str, key: str) -> Setting | None:
    leaf = leaf_at(config.table, "crio", table, key)
    given = daemon.option(key.replace("_", "-"), variable=f"CONTAINER_{key.upper()}")
    return given or (leaf.setting if leaf.document else None)


def _with_settings(runtime: Runtime, daemon: Daemon, config: Config) -> Runtime:
    release = daemon.release
    built_in = Setting(release.pause_image) if release and release.pause_image else None
    driver = _setting(daemon, config, "runtime", "cgroup_manager") or Setting("systemd")
    listen = _setting(daemon, config, "api", "listen")
    return replace(
        runtime,
        endpoint=endpoint_of(listen.value if listen else SOCKET),
        files=[document.path for document in config.documents],
        sandbox_image=_setting(daemon, config, "image", "pause_image") or built_in,
        pause_overridden=daemon.option(PAUSE_FLAG, variable=PAUSE_VARIABLE) is not None,
        cgroup_driver=driver,
        reported_driver=driver.value if release and release.has("reports_driver") else None,
        oci_runtime=_oci_runtime(daemon, config),
    )


def _oci_runtime(daemon: Daemon, config: Config) -> str | None:
    named = _setting(daemon, config, "runtime", "default_runtime")
    built_in = ("crun" if daemon.release.has("crun_is_default") else "runc") if daemon.release else None
    name = (named.value if named else None) or built_in
    return name and (leaf_at(config.table, "crio", "runtime", "runtimes", name, "runtime_path").value or name)


def _validate(runtime: Runtime, daemon: Daemon, config: Config) -> None:
    release = daemon.release or releases("cri-o")[-1]
    image, driver = runtime.sandbox_image, present(runtime.cgroup_driver)
    if image and not imageref.parse(image.value) and release.has("checks_pause_image"):
        raise Unloadable(Problem("pause_image is not an image reference", image.source))
    if driver.value not in ("systemd", "cgroupfs"):
        raise Unloadable(Problem("cgroup_manager is neither systemd nor cgroupfs", driver.source))
    handlers = table_at(config.table, "crio", "runtime", "runtimes")
    built_in = "crun" if release.has("crun_is_default") else "runc"
    default = _setting(daemon, config, "runtime", "default_runtime")
    known = {"", built_in, *handlers, *(() if daemon.release else ("runc",))}
    if default and default.value not in known and not daemon.option("runtimes", variable="CONTAINER_RUNTIMES"):
        raise Unloadable(Problem("default_runtime names a runtime that has no table", default.source))
    for_all = _setting(daemon, config, "runtime", "conmon_cgroup")
    for handler in ({built_in: {"monitor_cgroup": Leaf(_DEFAULT_SLICE)}} | handlers).values():
        if leaf_at(handler, "runtime_type").value in (None, "", "oci"):
            own = leaf_at(handler, "monitor_cgroup", default="").setting
            _validate_monitor(for_all if for_all and for_all.value else own, driver, release)


def _validate_monitor(group: Setting, driver: Setting, release: Release) -> None:
    if group.value in ("", "pod") or (group.value == _DEFAULT_SLICE and release.has("drops_default_slice")):
        return
    if driver.value == "cgroupfs":
        raise Unloadable(Problem('with cgroupfs, conmon_cgroup must be "pod"', group.source or driver.source))
    if not group.value.endswith(".slice"):
        raise Unloadable(Problem('conmon_cgroup is neither "pod" nor a systemd slice', group.source))


def _ignored_insecure(daemon: Daemon, config: Config, listed: dict[str, Json]) -> Iterator[Ignored]:
    lost = [one for one in insecure_registries(daemon, config) if not listed.get(one.value, {}).get("insecure")]
    if lost and daemon.release and daemon.release.has("ignores_insecure_registries"):
        reason = "this release ignores insecure_registries and --insecure-registry"
        remedy = "Give each of those registries a [[registry]] table with `insecure = true` in registries.conf."
        yield Ignored(REGISTRY, reason, present(lost[0].source), remedy=remedy)


def _ignored(runtime: Runtime, config: Config) -> Iterator[Ignored]:
    winners = {"pause_image": runtime.sandbox_image, "cgroup_manager": runtime.cgroup_driver}
    for document, decoded in zip(config.documents, config.decoded, strict=True):
        understood = [leaf for _, leaf in leaves(decoded) if leaf.keys[-1].lower() in _SUBJECTS]
        for keys, leaf in leaves(document.table):
            key = keys[-1].lower()
            if key not in _SUBJECTS or not isinstance(leaf.value, str) or not leaf.document:
                continue
            subject, winner, value = _SUBJECTS[key], winners[key], mask(leaf.value)
            if winner and winner.value == leaf.value and (leaf in understood or key == "cgroup_manager"):
                continue
            source = leaf.document.source(keys)
            if leaf not in understood or not winner or not winner.source:
                table = "crio.image" if key == "pause_image" else "crio.runtime"
                yield Ignored(subject, f"CRI-O reads {key} only in [{table}]", source, value)
            elif is_backup(winner.source.file) and not is_backup(source.file):
                yield Ignored(subject, f"CRI-O also loads the backup {winner.source.file}, after it", source, value)
            else:
                yield Ignored(subject, f"{winner.source} sets it again", source, value, overridden=True)
