# SPDX-License-Identifier: GPL-3.0-or-later
"""Decode a hosts.toml as a given containerd does. It logs a file that it cannot decode, and pulls without it."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..._base.shapes import Json, texts
from ..._data.runtimes import Release
from ..._formats.govalues import fits_flag
from ..._formats.toml import toml
from ..._formats.toml.toml import Document, Leaf, Table, Unloadable, first_source, leaf_at, plain, table_at
from ..._formats.toml.toml_struct import decode
from ..._model.base import Problem, Source
from ..._model.files import Entry, Files
from .containerd_cri import Cri

_KEYS: dict[str, Any] = {
    "capabilities": "strings",
    "ca": "any",
    "client": "any",
    "skip_verify": "boolean",
    "override_path": "boolean",
    "header": {"*": "any"},
}


@dataclass(frozen=True)
class HostsFile:
    settings: Json | None = None  # None: containerd goes on as if there were no file
    problem: Problem | None = None  # if certain, it ends the sentence "containerd ..."


def read_hosts_file(entry: Entry, release: Release) -> HostsFile:
    if entry.problem and entry.kind not in ("missing", "dangling"):
        return HostsFile(problem=Problem(entry.problem.message, entry.problem.source, certain=False))
    if not entry.data:
        return HostsFile()
    try:
        return _decoded(toml.read(entry, lenient=release.has("reads_toml_leniently")), release)
    except Unloadable as error:
        problem = error.problem
        message = f"ignores a whole hosts.toml: {problem.message}" if problem.certain else problem.message
        return HostsFile(problem=Problem(message, problem.source or Source(entry.path), problem.certain))


def directories(path: str, by_transfer: bool) -> list[str]:
    """Of a config_path. The transfer service takes a list of directories for the name of one."""
    return [root for root in ([path] if by_transfer else path.split(":")) if root]


def hosts_problems(files: Files, cri: Cri) -> dict[str, Problem | None]:
    """By registry, or `_default`. As in a pull, the first directory for a registry hides the others."""
    found: dict[str, Problem | None] = {}
    for root in directories(leaf_at(cri.registry, "config_path", default="").value, not cri.pulls_locally):
        for directory in sorted(files.children(root), key=lambda path: not path.endswith("_")):
            if files.get(directory).kind == "directory":
                problem = read_hosts_file(files.get(f"{directory}/hosts.toml"), cri.release).problem
                found.setdefault(_registry(directory), problem if problem and problem.certain else None)
    return found


def _registry(directory: str) -> str:
    return re.sub(r"_(\d+)_$", r":\1", posixpath.basename(directory))


def _decoded(document: Document, release: Release) -> HostsFile:
    keys = _KEYS | ({"dial_timeout": "string"} if release.has("reads_dial_timeout") else {})
    top = decode(document.table, keys | {"server": "string", "host": {"*": keys}}, release.has("split_cri"))
    hosts, server = table_at(top, "host"), leaf_at(top, "server", default="")
    if "host" not in document.values and not release.has("reads_hosts_file_without_host_table"):
        own = _registry(posixpath.dirname(document.path))
        usual = ("", own, "registry-1.docker.io" if own == "docker.io" else own)
        if document.values.keys() <= {"server"} and server.value.removeprefix("https://").rstrip("/") in usual:
            return HostsFile()  # nothing is lost
        raise Unloadable(Problem("this release needs a [host] table, even an empty one", first_source(document.table)))
    read = list(hosts)
    if release.has("needs_host_headers"):
        headers = [keys[:2] for keys, place in document.places.items() if place.kind == "header"]
        read = [address for address in hosts if ("host", address) in headers]
    places = [(address, hosts[address], document.source(("host", address))) for address in read]
    for address, table, source in (*places, (server.value, top, server.source)):
        if not _is_url(address):
            raise Unloadable(Problem("an address is not a URL", source))
        if problem := next(_faults(table, release), None):
            raise Unloadable(problem)
    settings = plain(top | {"host": {address: hosts[address] for address in read}})
    for name, table in document.table.items():
        for address in table if name.lower() in ("host", "hosts") and isinstance(table, dict) else ():
            if name != "host" or address not in read:
                source = document.source((name, address))
                message = 'ignores a mirror in a hosts.toml: each needs a [host."URL"] line of its own'
                return HostsFile(settings, Problem(message, source))
    return HostsFile(settings)


def _is_url(address: str) -> bool:
    """Go refuses a blank or a brace in the host, a port that is no number, and a bracket that is not closed."""
    rest = address.partition("://")[2] if address.startswith("http") else address
    host = re.split("[/?#]", rest)[0].rpartition("@")[2]
    return not re.search(r"[\s{}|\\^`]|:[^:\]]*[^\d:\]][^:\]]*$|^\[[^\]]*$", host)


def _faults(table: Table, release: Release) -> Iterator[Problem]:
    known = ("pull", "resolve", "push", *(["referrers"] if release.has("knows_referrers") else []))
    capabilities, timeout = leaf_at(table, "capabilities", default=[]), leaf_at(table, "dial_timeout")
    if any(one.lower() not in known for one in capabilities.value):
        yield Problem(f"the only capabilities that this release knows are {', '.join(known)}", capabilities.source)
    if timeout.value and not fits_flag("duration", timeout.value):
        yield Problem("dial_timeout must be a duration with its unit, such as 3s", timeout.source)
    for name, item in (("ca", table.get("ca")), *(("a header", item) for item in table_at(table, "header").values())):
        if item is not None and not (isinstance(item, Leaf) and _is_texts(item.value)):
            yield Problem(f"{name} must be a string or a list of strings", first_source(item))
    client = table.get("client", Leaf([]))
    items = (
        client.value
        if isinstance(client, Leaf) and isinstance(client.value, list)
        else [leaf_at(table, "client").value]
    )
    if not all(isinstance(item, str) or (_is_texts(item) and len(item) == 2) for item in items):
        yield Problem("client must be a file, or a list of files or of pairs of them", first_source(client))


def _is_texts(value: Any) -> bool:
    return isinstance(value, str) or value == texts(value)
