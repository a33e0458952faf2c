# SPDX-License-Identifier: GPL-3.0-or-later
"""What dockerd refuses in a daemon.json that is valid JSON."""

from __future__ import annotations

import ipaddress
import re
from collections.abc import Iterator

from ..._base.shapes import Json, mapping, texts
from ..._base.version import known
from ..._data.load import load
from ..._formats.gojson import Decoder
from .daemon import Daemon

_LOG_LEVELS = ("trace", "debug", "info", "warn", "warning", "error", "fatal", "panic")

Fault = tuple[str, str]  # the key, and the message


def faults(settings: Json, docker: Daemon) -> Iterator[Fault]:
    """Only the types are judged for a release that the data does not cover."""
    data = load("docker-keys")
    minor = docker.release.version.minor_version if docker.release else None
    covered = minor is None or known(data["oldest"]).minor_version <= minor <= known(data["newest"]).minor_version
    if minor and covered:
        absent = {key for key, first in data["from"].items() if minor < known(first).minor_version}
        absent |= {key for key, first in data["before"].items() if minor >= known(first).minor_version}
        names = {*data["keys"], *data["flags"]} - absent
        for key, value in settings.items():
            # dockerd takes the keys of a mapping under an unknown name for options of their own.
            if key not in names and not (isinstance(value, dict) and value.keys() <= names):
                yield key, f"{_shown(key)} is not an option of this release"
    for misfit in Decoder(data["types"], ignore_case=True).misfits(settings, data["keys"] | data["groups"]):
        key = [key for key in misfit.path if isinstance(key, str)][-1]
        yield key, f"{_shown(misfit.name)} must be {misfit.wanted}"
    if covered:
        yield from _registries(settings, docker)
        yield from _values(settings, docker, data["json-file"])


def _registries(settings: Json, docker: Daemon) -> Iterator[Fault]:
    path = "/?" if docker.release and docker.release.has("refuses_mirror_path") else "(?:/[^?#]*)?"
    for mirror in texts(settings.get("registry-mirrors")):
        if not re.fullmatch(rf"(?i)https?://[^\s/?#@]*{path}\??#?", mirror):
            what = "a path, a query" if path == "/?" else "a query"
            message = f"each of registry-mirrors must begin with https:// or http://, without {what} or credentials"
            yield "registry-mirrors", message
    for entry in texts(settings.get("insecure-registries")):
        host = re.sub("(?i)^https?://", "", entry)
        if "/" in host and not _is_network(host):
            yield "insecure-registries", "each of insecure-registries must be a host and port, or a network"


def _values(settings: Json, docker: Daemon, log_options: list[str]) -> Iterator[Fault]:
    if any("/" in address or not _is_network(address.strip()) for address in texts(settings.get("dns"))):
        yield "dns", "each of dns must be an IP address"
    if any("=" not in label for label in texts(settings.get("labels"))):
        yield "labels", "each of labels must have the form name=value"
    if (settings.get("log-level") or "info").lower() not in _LOG_LEVELS:
        yield "log-level", "log-level must be debug, info, warn, error or fatal"
    runtimes, default = mapping(settings.get("runtimes")), settings.get("default-runtime") or "runc"
    if "runc" in runtimes:
        yield "runtimes", "the name runc is reserved, and may not be among the runtimes"
    # A name with a dot is that of a containerd shim.
    if default not in ("runc", *runtimes) and "." not in default and not docker.option("add-runtime"):
        yield "default-runtime", "default-runtime is not among the runtimes"
    driver = docker.option("log-driver")
    if (driver.value if driver else settings.get("log-driver") or "json-file") == "json-file":
        for name in mapping(settings.get("log-opts")):
            if name not in log_options:
                yield name, f"log-opts has {_shown(name)}, which the log driver json-file does not know"


def _is_network(text: str) -> bool:
    try:
        ipaddress.ip_network(text, strict=False)
    except ValueError:
        return False
    return True


def _shown(key: str) -> str:
    """What does not look like a key may be a secret in the wrong place."""
    return key if re.fullmatch(r"[\w.\[\]-]{1,60}", key) else "a key"
