# SPDX-License-Identifier: GPL-3.0-or-later
"""Load containerd's files as a given release does: follow the imports, merge, and migrate."""

from __future__ import annotations

import fnmatch
import posixpath
import re
from collections import deque
from dataclasses import dataclass, field
from itertools import islice

from ..._data.runtimes import Release
from ..._formats.toml import toml
from ..._formats.toml.toml import Document, Leaf, Table, Unloadable, leaf_at, merged
from ..._formats.toml.toml_struct import decode
from ..._model.base import Problem, Source
from ..._model.files import Files
from .containerd_migration import CRI, full_name, migrated

MAX_FILES = 500
MAX_PATTERN = 512

_SPLIT_CONFIG_VERSION = 3  # the first with the images and runtime tables
_QUIRKS_OF_1 = {"bom": True, "odd_bytes": True, "inline_lines": True}
_QUIRKS_OF_2 = {"inline_lines": None, "last_comma": None}  # Debian's build reads TOML 1.1, and upstream's does not
_WILD = re.compile(r"[*?\[]")


@dataclass(frozen=True)
class Listed:
    """A name in `disabled_plugins` or `required_plugins`."""

    plugin: str  # as the daemon understands it
    written: str
    leaf: Leaf


@dataclass
class Config:
    """All files as one."""

    version: Leaf
    documents: list[Document] = field(default_factory=list)
    plugins: Table = field(default_factory=dict)
    disabled: list[Listed] = field(default_factory=list)
    required: list[Listed] = field(default_factory=list)
    address: str | None = None
    directories: Table = field(default_factory=dict)  # `root` and `state`
    proxies: set[str] = field(default_factory=set)  # the names in `proxy_plugins`
    ambiguous: Source | None = None  # a file that has the CRI table under both of its names


def load(files: Files, main: str | None, release: Release) -> Config:
    """Raises Unloadable where the daemon would not start. Without `main`, it runs on its defaults."""
    split = release.has("split_cri")
    config = Config(Leaf(release.newest_config_version if split else 1))
    root_version = 0
    for document, top in _documents(files, main, release):
        config.documents.append(document)
        version = leaf_at(top, "version", default=0)
        root_version = root_version or version.value
        if release.has("migrates_each_file") and version.value > root_version:
            message = (
                f"{document.path} has config version {version.value}, above the {root_version} of a file before it"
            )
            raise Unloadable(Problem(message, version.source))
        _take(config, document, top, release)
    _validate(config, release)
    if split and not release.has("migrates_each_file") and config.version.value < _SPLIT_CONFIG_VERSION:
        config.plugins = migrated(config.plugins, release)
    elif not release.has("migrates_each_file"):
        config.ambiguous = None
    return config


def _take(config: Config, document: Document, top: Table, release: Release) -> None:
    version = leaf_at(top, "version", default=0)
    plugins = top.get("plugins", {})
    split, each = release.has("split_cri"), release.has("migrates_each_file")
    expands = split and version.value < 2
    if expands:
        if "cri" in plugins and CRI in plugins:
            config.ambiguous = toml.first_source(plugins["cri"]) or Source(document.path)
        plugins = {full_name(name): table for name, table in plugins.items()}
    if each and version.value < release.newest_config_version:
        plugins = migrated(plugins, release)
    elif version.value and not expands:
        config.version = version
    config.plugins = merged(config.plugins, plugins) if split else config.plugins | plugins
    for key, names in (("disabled_plugins", config.disabled), ("required_plugins", config.required)):
        leaf = leaf_at(top, key, default=[])
        names += [Listed(full_name(name) if expands else name, name, leaf) for name in leaf.value]
    config.proxies |= top.get("proxy_plugins", {}).keys()
    config.directories |= {key: top[key] for key in ("root", "state") if leaf_at(top, key).value}
    address = leaf_at(plugins, "io.containerd.server.v1.grpc", "address").value if each else None
    config.address = address if isinstance(address, str) else leaf_at(top, "grpc", "address").value or config.address


def _validate(config: Config, release: Release) -> None:
    version, split = config.version, release.has("split_cri")
    if version.value > release.newest_config_version and release.has("refuses_newer_config"):
        message = f"the config version is {version.value}, and the newest it reads is {release.newest_config_version}"
        raise Unloadable(Problem(message, version.source))
    if not split and version.value < 2:
        return
    is_full = (lambda name: "." in name) if split else _is_uri
    for listed in (*config.disabled, *config.required):
        if not is_full(listed.plugin):
            message = f"{listed.leaf.keys[-1]} has a short name, and from config version 2 on it needs full ones"
            raise Unloadable(Problem(message, listed.leaf.source))
    for name in () if split else config.plugins:
        if not _is_uri(name):
            message = f'a plugin\'s table has a short or unquoted name, and config version 2 needs one like "{CRI}"'
            raise Unloadable(Problem(message, _table_source(config.documents, name)))


def _is_uri(name: str) -> bool:
    return name.startswith("io.containerd.") and name.count(".") >= 3


def _table_source(documents: list[Document], plugin: str) -> Source | None:
    places = ((document, keys) for document in documents for keys in document.places if keys[1:2] == (plugin,))
    return next((document.source(keys) for document, keys in places), None)


def _documents(files: Files, main: str | None, release: Release) -> list[tuple[Document, Table]]:
    """Breadth first, each path once."""
    split = release.has("split_cri")
    waiting: deque[tuple[str, Source | None]] = deque([(main, None)] if main else [])
    seen = {main}
    reader = toml.Reader(_QUIRKS_OF_2 if split else _QUIRKS_OF_1)
    patterns = 0
    found = []
    while waiting:
        path, named_at = waiting.popleft()
        entry = files.get(path)
        if entry.kind == "missing" and named_at:
            raise Unloadable(Problem(f"it imports {entry.path}, which does not exist", named_at))
        document = reader.read(entry)
        top = decode(document.table, release.keys["file"], any_case=split)
        for table in () if split else top.get("plugins", {}).values():
            decode(table, {}, any_case=False)
        found.append((document, top))
        imports = leaf_at(top, "imports", default=[])
        for name in dict.fromkeys(imports.value):
            patterns += 1
            matches = [each for each in _resolve(files, path, name, release) if each not in seen]
            seen.update(matches)
            if max(patterns, len(seen)) > MAX_FILES:
                raise Unloadable(Problem(f"it imports more than {MAX_FILES} files", imports.source, certain=False))
            # Asking for all of them now fetches them in one round trip.
            waiting += [(files.get(each).path, imports.source) for each in matches]
    return found


def _resolve(files: Files, parent: str, name: str, release: Release) -> list[str]:
    from_root = "*" in name and not release.has("globs_beside_file")  # systemd starts the daemon in /
    path = posixpath.normpath(posixpath.join("/" if from_root else posixpath.dirname(parent), name))
    if len(path) > MAX_PATTERN:
        raise Unloadable(Problem(f"it imports a path of more than {MAX_PATTERN} characters", Source(parent), False))
    return _glob(files, path) if "*" in path else [path]


def _glob(files: Files, pattern: str) -> list[str]:
    """As Go's filepath.Glob, which matches names that begin with a dot too."""
    paths = ["/"]
    parts = [part for part in pattern.split("/") if part]
    for index, part in enumerate(parts):
        if not _WILD.search("".join(parts[: index + 1])):
            paths = [posixpath.join(paths[0], part)]
            continue
        directories = [files.get(path) for path in paths]
        for directory in directories:
            if directory.problem and not directory.problem.certain:
                raise Unloadable(directory.problem)
        rule = re.sub(r"\\(.)", r"[\1]", part).replace("[^", "[!")
        matches = (
            posixpath.join(directory.path, name)
            for directory in directories
            for name in directory.names
            if fnmatch.fnmatchcase(name, rule)
        )
        paths = list(islice(matches, MAX_FILES + 1))
    return paths
