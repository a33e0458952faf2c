# SPDX-License-Identifier: GPL-3.0-or-later
"""Find the pause image, cgroup driver and registry settings that containerd ignores."""

from __future__ import annotations

import contextlib
import posixpath
import re
from collections.abc import Iterator

from ..._base.errors import present
from ..._base.secrets import mask
from ..._formats.toml import toml
from ..._formats.toml.toml import Document, Leaf, Unloadable, first_source, leaf_at, leaves, table_at
from ..._formats.vendor import is_vendor_file
from ..._model.base import Source
from ..._model.files import Files
from ..._model.runtime import CGROUP_DRIVER, PAUSE_IMAGE, REGISTRY, Ignored
from .containerd_cri import Cri, driver_name
from .containerd_migration import CRI, IMAGES, RUNTIME

_DROP_IN_DIRECTORIES = ("conf.d", "config.d", "config.toml.d")
_HOSTS_DIRECTORY = "/etc/containerd/certs.d"
_REGISTRY_KEYS = ("config_path", "mirrors", "configs", "auths", "headers")


def ignored_settings(files: Files, cri: Cri, main: str, usual_main: str) -> list[Ignored]:
    """At most one for each subject and file."""
    loaded = cri.config.documents if cri.config else []
    unread = list(_unread(files, loaded, main, usual_main))
    working = _working(cri)
    registry = {_tail(leaf): leaf.value for _, leaf in leaves(cri.registry) if leaf.document}
    found: dict[tuple[str, str], Ignored] = {}
    for document in (*loaded, *unread):
        for _, leaf in leaves(document.table):
            subject = _subject(leaf)
            if subject and (subject, document.path) not in found and working.get(leaf.keys) is not leaf:
                winner = working.get(leaf.keys)  # the same key in a later file
                if not _is_harmless(cri, subject, leaf, winner, registry):
                    found[subject, document.path] = _ignored(cri, subject, leaf, winner, document in unread)
    return [*found.values(), *(() if any(key[0] == REGISTRY for key in found) else _unused_hosts(files, cri))]


def deprecated_settings(cri: Cri) -> list[Source]:
    """The first line of each kind of registry setting that hosts.toml replaces."""
    tls = {host: config["tls"] for host, config in table_at(cri.registry, "configs").items() if "tls" in config}
    return [source for table in (table_at(cri.registry, "mirrors"), tls) if (source := first_source(table))]


def _unread(files: Files, loaded: list[Document], main: str, usual_main: str) -> Iterator[Document]:
    directories = [posixpath.join(posixpath.dirname(main), name) for name in _DROP_IN_DIRECTORIES]
    paths = [
        path for directory in directories for path in files.children(directory) if path.endswith((".toml", ".conf"))
    ]
    known = {files.get(document.path).real for document in loaded}
    reader = toml.Reader(dict.fromkeys(toml.QUIRKS, True))
    for entry in [files.get(path) for path in (*paths, usual_main)]:
        if entry.kind == "file" and entry.real not in known and not is_vendor_file(files, entry.path):
            with contextlib.suppress(Unloadable):
                yield reader.read(entry)


def _subject(leaf: Leaf) -> str | None:
    keys = [key.lower() for key in leaf.keys]
    name = keys[-1].replace("_", "").replace("-", "")
    if name in ("sandboximage", "pauseimage") or keys[-2:] == ["pinned_images", "sandbox"]:
        return PAUSE_IMAGE if isinstance(leaf.value, str) and leaf.value else None
    if name == "systemdcgroup":
        return CGROUP_DRIVER if isinstance(leaf.value, bool) else None
    below = keys[keys.index("registry") + 1 :] if "registry" in keys else []
    of_cri = any("cri" in key.split(".") for key in keys) or keys[0] == "registry"
    return REGISTRY if of_cri and below and below[0] in _REGISTRY_KEYS and leaf.value else None


def _working(cri: Cri) -> dict[tuple[str, ...], Leaf]:
    """The settings that take effect, by the keys that they are written under."""
    settings = []
    for name, handler in cri.handlers.items():
        with contextlib.suppress(Unloadable):
            setting = cri.systemd_setting(name)
            # Other shims read their options themselves.
            settings += [setting] if setting else [leaf for _, leaf in leaves(handler)]
    return {leaf.keys: leaf for leaf in (cri.written_image, *settings, *(leaf for _, leaf in leaves(cri.registry)))}


def _is_harmless(cri: Cri, subject: str, leaf: Leaf, winner: Leaf | None, registry: dict[str, object]) -> bool:
    if subject == CGROUP_DRIVER:
        stock = not leaf.value and winner is None  # generated files say `false` in several places
        return stock or cri.driver is None or cri.driver.value == driver_name(leaf.value)
    return subject == REGISTRY and registry.get(_tail(leaf)) == leaf.value


def _ignored(cri: Cri, subject: str, leaf: Leaf, winner: Leaf | None, unread: bool) -> Ignored:
    source = present(leaf.source)
    value = (
        mask(leaf.value) if subject == PAUSE_IMAGE else driver_name(leaf.value) if subject == CGROUP_DRIVER else None
    )
    if unread:
        return Ignored(subject, "nothing imports that file", source, value)
    if winner:
        return Ignored(subject, f"{winner.source} sets it again", source, value, overridden=True)
    if cri.split and re.match("configs/.*/tls/", _tail(leaf)):
        reason = f"containerd 2 no longer reads the tls table of registry.configs, and so not {_shown(leaf.keys[-1:])}"
        remedy = (
            f"Set `ca`, `client` or `skip_verify` in {_HOSTS_DIRECTORY}/REGISTRY/hosts.toml, "
            "and name that directory in registry.config_path."
        )
        return Ignored(subject, f"{reason} in [{_shown(leaf.keys[:-1])}]", source, remedy=remedy)
    return Ignored(subject, _reason(cri, leaf), source, value)


def _shown(keys: tuple[str, ...]) -> str:
    """As in a TOML file. A registry's name may hold credentials."""
    return ".".join(key if re.fullmatch(r"[\w-]+", key) else f'"{key.rpartition("@")[2]}"' for key in keys)


def _tail(leaf: Leaf) -> str:
    """The keys below `registry`."""
    return "/".join(leaf.keys).lower().partition("registry/")[2]


def _reason(cri: Cri, leaf: Leaf) -> str:
    config, document = present(cri.config), present(leaf.document)
    program, version = f"containerd {cri.release.version.short}", config.version.value
    table = leaf.keys[1] if len(leaf.keys) > 2 and leaf.keys[0] == "plugins" else None
    read = (IMAGES, RUNTIME) if cri.split else ("cri" if version < 2 else CRI,)
    if not cri.split and table in read:
        last = [document for document in config.documents if table in table_at(document.table, "plugins")][-1]
        if last is not document:
            return f"{last.path} has a CRI table too, and {program} takes that in place of this one, whole"
    migrates = cri.split and (version < 3 or cri.release.has("migrates_each_file"))
    if table in ("cri", CRI, IMAGES, RUNTIME) and table not in read and not migrates:
        stated = f"config version {version}" if config.version.document else "config version 1 or none"
        return f"{program} does not read that table in {stated}"
    written = {name for document in config.documents for name in table_at(document.table, "plugins")}
    if migrates and CRI in written and written & {IMAGES, RUNTIME}:
        return f"there are old and new CRI tables, and {program} does not take it from this one"
    where = f"in [{_shown(leaf.keys[:-1])}]" if leaf.keys[:-1] else "outside a table"
    return f"{program} does not read {_shown(leaf.keys[-1:])} {where}"


def _unused_hosts(files: Files, cri: Cri) -> Iterator[Ignored]:
    path = leaf_at(cri.registry, "config_path", default="")
    unsplit = ":" in path.value and not cri.pulls_locally
    by_transfer = cri.transfer_config_path and not cri.pulls_locally
    if (path.value and not unsplit) or by_transfer or cri.registry.get("mirrors"):
        return
    reason = "CRI's registry.config_path does not name its directory"
    if unsplit and path.document:
        reason = f"containerd {cri.release.version.short} does not split a registry.config_path of several directories"
    directories = path.value.split(":") if unsplit else [_HOSTS_DIRECTORY]
    entries = [files.get(f"{host}/hosts.toml") for directory in directories for host in files.children(directory)]
    yield from [Ignored(REGISTRY, reason, Source(entry.path)) for entry in entries if entry.kind == "file"][:1]
