# SPDX-License-Identifier: GPL-3.0-or-later
"""One place where a runtime looks for an image, and what the three runtimes share in finding such places."""

from __future__ import annotations

import ipaddress
from dataclasses import dataclass, field, replace
from urllib.parse import SplitResult, urlsplit

from ..._base.imageref import ImageRef
from ..._model.files import Files

Credentials = dict[str, str]  # `username` and `password`; with no username, the password is an identity token

MAX_ENDPOINTS = 16


class NoRoute(Exception):
    """The runtime may not pull an image, or its route cannot be worked out. The message quotes no file."""

    def __init__(self, message: str, status: str = "unknown") -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class Endpoint:
    scheme: str
    host: str
    name: str  # of the image there, without the host
    root: str = "/v2"
    namespace: str | None = None  # the image's own registry, which containerd sends to a mirror
    mirror: bool = False
    resolves: bool = True  # False: it is asked for content by digest only
    verify: bool = True
    or_plain: bool = False  # HTTP is tried where HTTPS fails
    vital: bool = False  # a certificate of it that does not load fails the pull, whichever endpoint has the image
    cas: list[str] = field(default_factory=list)
    clients: list[list[str]] = field(default_factory=list)  # the files of a certificate and of its key
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    credentials: Credentials | None = field(default=None, repr=False)

    @classmethod
    def direct(cls, reference: ImageRef) -> Endpoint:
        return cls("https", api_host(reference.host), reference.path)

    def with_certificates(self, files: Files, directory: str) -> Endpoint:
        """Add a directory's certificates: `*.crt` are CAs, and `*.cert` with `*.key` is a client's pair."""
        paths = files.children(directory)
        keys = {path: path.removesuffix(".cert") + ".key" for path in paths if path.endswith(".cert")}
        clients = [[path, key if key in paths else path] for path, key in keys.items()]
        return replace(self, cas=[path for path in paths if path.endswith(".crt")], clients=clients)


def api_host(host: str) -> str:
    return "registry-1.docker.io" if host == "docker.io" else host


def split_url(url: str, where: str) -> SplitResult:
    """Parse an endpoint's URL, without any credentials in it."""
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts._replace(netloc=parts.netloc.rpartition("@")[2])
    except ValueError:
        pass
    raise NoRoute(f"{where} has an endpoint that is not an HTTP URL")


def host_and_port(host: str) -> tuple[str, str]:
    name, colon, port = host.rpartition(":")
    return (name.strip("[]"), port) if colon and port.isdigit() else (host.strip("[]"), "")


def is_loopback(host: str) -> bool:
    name, _ = host_and_port(host)
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return name == "localhost"


def covers(entry: str, host: str) -> bool:
    """Whether an entry in a list of insecure registries names this host, or a network with its address."""
    if entry.rpartition("://")[2] == host:
        return True
    try:
        return "/" in entry and ipaddress.ip_address(host_and_port(host)[0]) in ipaddress.ip_network(entry, False)
    except ValueError:
        return False


def at_most(endpoints: list[Endpoint], where: str) -> list[Endpoint]:
    if len(endpoints) > MAX_ENDPOINTS:
        raise NoRoute(f"{where} has more than {MAX_ENDPOINTS} endpoints for one registry")
    return endpoints
