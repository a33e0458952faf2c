# SPDX-License-Identifier: GPL-3.0-or-later
"""Load registries.conf and its drop-ins as CRI-O does. It does not start if one of them is refused."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..._base import imageref
from ..._base.shapes import Json, fields, mapping, sequence, text, texts
from ..._formats.gojson import Decoder
from ..._formats.toml.toml import Document, Reader, Unloadable
from ..._formats.toml.toml_places import Keys
from ..._model.base import Problem, Source
from ..._model.files import Files

_SYSTEM = "/etc/containers/registries.conf"
_OF_ROOT = "/root/.config/containers/registries.conf"
_SEARCH = "unqualified-search-registries"
_LISTS = ("search", "insecure", "block")  # of version 1
_MIRROR = {"location": "string", "insecure": "bool", "pull-from-mirror": "string"}
_REGISTRY = {"prefix": "string", "blocked": "bool", "mirror-by-digest-only": "bool", "mirror": "list of mirror"}
_DECODER = Decoder({"mirror": _MIRROR, "registry": _MIRROR | _REGISTRY}, ignore_case=True)
_FILE = {
    "registry": "list of registry",
    "registries": {name: {"registries": "list of string"} for name in _LISTS},
    _SEARCH: "list of string",
    "credential-helpers": "list of string",
    "short-name-mode": "string",
    "aliases": "map of string",
}
_DOMAIN = re.compile(r"(?:[A-Za-z0-9][A-Za-z0-9.-]*|\[[0-9A-Fa-f:]+\])(?::\d+)?/*")

Fault = tuple[Keys, str]


def load_registries(files: Files, reader: Reader) -> dict[str, Json]:
    """By prefix. A later file replaces a prefix's entry entirely. Raises Unloadable."""
    mains = [_OF_ROOT] if files.exists(_OF_ROOT) else [_SYSTEM, _OF_ROOT]
    drop_ins = [path for main in mains for path in files.children(f"{main}.d") if path.endswith(".conf")]
    registries: dict[str, Json] = {}
    for entry in [files.get(path) for path in (mains[0], *drop_ins)]:
        if entry.kind != "file":
            continue
        document = reader.read(entry)
        if misfit := next(_DECODER.misfits(document.values, _FILE), None):
            raise Unloadable(Problem(misfit.message(entry.path), _source(document, misfit.path)))
        values = fields(document.values)
        if fault := next(_faults(values, entry.path in drop_ins), None):
            raise Unloadable(Problem(f"{entry.path} {fault[1]}", _source(document, fault[0])))
        insecure, blocked = _listed(values, "insecure"), _listed(values, "block")
        old = [{"location": one, "insecure": one in insecure, "blocked": one in blocked} for one in insecure + blocked]
        listed = reversed(tables(values.get("registry")) or old)
        registries |= {text(one.get("prefix") or one.get("location")).rstrip("/"): one for one in listed}
    return registries


def tables(value: object) -> list[Json]:
    return [fields(item) for item in sequence(value)]


def _listed(values: Json, name: str) -> list[str]:
    return texts(fields(fields(values.get("registries")).get(name)).get("registries"))


def _faults(values: Json, drop_in: bool) -> Iterator[Fault]:
    old: list[Keys] = [("registries", name) for name in _LISTS if _listed(values, name)]
    if old and drop_in:
        yield old[0], "is a drop-in, which may not have the [registries.*] tables of version 1"
    if old and any(values.get(key) for key in _FILE if key != "registries"):
        yield old[0], "mixes the [registries.*] tables of version 1 with settings of version 2"
    for keys in old:
        yield from (fault for one in _listed(values, str(keys[1])) for fault in _location(keys, one))
    for keys, names in (
        ((_SEARCH,), texts(values.get(_SEARCH))),
        (("registries", "search"), _listed(values, "search")),
    ):
        if not all(map(_DOMAIN.fullmatch, names)):
            yield keys, "has a registry to search that is not just a host and a port"
    if values.get("short-name-mode", "") not in ("", "enforcing", "permissive", "disabled"):
        yield ("short-name-mode",), "has a short-name-mode other than enforcing, permissive or disabled"
    for name, image in mapping(values.get("aliases")).items():
        if _has_registry(name) is not False or (image and not _has_registry(image)):
            yield ("aliases", name), "has an alias that does not map a short name to a full one, both without a tag"
    seen: dict[str, Json] = {}
    for index, registry in enumerate(tables(values.get("registry"))):
        yield from _of_registry(("registry", index), registry)
        first = seen.setdefault(text(registry.get("location") or registry.get("prefix")).rstrip("/"), registry)
        for key in ("insecure", "blocked"):
            if first.get(key, False) != registry.get(key, False):
                yield ("registry", index, key), f"has one registry twice, with different values of {key}"


def _of_registry(keys: Keys, registry: Json) -> Iterator[Fault]:
    prefix, location = text(registry.get("prefix")), text(registry.get("location"))
    yield from _location((*keys, "location"), location)
    yield from _location((*keys, "prefix"), prefix)
    if not location and not prefix.startswith("*."):
        yield keys, "has a registry without a location, which only a prefix like *.example.com may lack"
    if prefix.startswith("*.") and re.search("[/@:]", prefix.rstrip("/")):
        yield (*keys, "prefix"), "has a wildcard prefix with a port or a path"
    if registry.get("pull-from-mirror"):
        yield (*keys, "pull-from-mirror"), "has pull-from-mirror outside a mirror"
    for index, mirror in enumerate(tables(registry.get("mirror"))):
        at, mode = (*keys, "mirror", index), mirror.get("pull-from-mirror")
        yield from _location((*at, "location"), text(mirror.get("location")))
        if not mirror.get("location"):
            yield at, "has a mirror without a location"
        if mode and registry.get("mirror-by-digest-only"):
            yield (*at, "pull-from-mirror"), "has both mirror-by-digest-only and pull-from-mirror for one registry"
        if mode and mode not in ("all", "digest-only", "tag-only"):
            yield (*at, "pull-from-mirror"), "has a pull-from-mirror other than all, digest-only or tag-only"


def _location(keys: Keys, location: str) -> Iterator[Fault]:
    if location.startswith(("http://", "https://")):
        yield keys, "names a registry or mirror with http:// or https://, where only the host and path may stand"


def _has_registry(name: str) -> bool | None:
    """None if it is not an image's name without tag and digest."""
    first, slash, _ = name.partition("/")
    if not imageref.parse(name) or "@" in name or ":" in name.rpartition("/")[2]:
        return None
    return bool(slash) and ("." in first or ":" in first or first == "localhost")


def _source(document: Document, keys: Keys) -> Source:
    """The line of the key, or else of the nearest table around it."""
    known = (keys[:depth] for depth in range(len(keys), 0, -1) if keys[:depth] in document.places)
    return document.source(next(known, ()))
