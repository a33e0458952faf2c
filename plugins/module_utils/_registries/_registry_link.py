# SPDX-License-Identifier: GPL-3.0-or-later
"""Open a connection as a Go program would: through its proxy, and trusting what it trusts."""

import base64
import contextlib
import http.client
import ipaddress
import os
import ssl
from typing import Dict, List, Optional, Tuple
from urllib.parse import SplitResult, unquote, urlsplit

from .._common import _network
from .._common._types import Json
from ._registry_status import UNKNOWN, UNTRUSTED, Failure

_BUNDLES = (
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/ssl/ca-bundle.pem",
    "/etc/pki/tls/cacert.pem",
    "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
    "/etc/ssl/cert.pem",
)
_DIRECTORIES = "/etc/ssl/certs:/etc/pki/tls/certs"
_PORTS = {"http": 80, "https": 443}


def tls_context(endpoint: Json, environment: Dict[str, str]) -> ssl.SSLContext:
    context = _network.tls_context(endpoint["verify"])
    if endpoint["verify"]:
        with contextlib.suppress(AttributeError):
            context.hostname_checks_common_name = False
        _trust_the_system(context, environment)
    path = ""
    try:
        for path in endpoint["cas"]:
            context.load_verify_locations(_regular(path))
        for path, key in endpoint["clients"]:
            # A password, so that OpenSSL never asks a terminal for one.
            context.load_cert_chain(_regular(path), _regular(key), password="")
    except (OSError, ValueError):
        raise Failure(UNTRUSTED, f"the runtime's certificate {path} cannot be loaded") from None
    return context


def _regular(path: str) -> str:
    if not os.path.isfile(path):
        raise OSError(path)
    return path


def system_trust(environment: Dict[str, str]) -> Tuple[List[str], List[str]]:
    """The directories and the files in which Go finds the system's CAs."""
    bundles = [environment["SSL_CERT_FILE"]] if environment.get("SSL_CERT_FILE") else _BUNDLES
    files = [path for path in bundles if os.path.isfile(path)][:1]
    directories = list(filter(os.path.isdir, (environment.get("SSL_CERT_DIR") or _DIRECTORIES).split(":")))
    for directory in directories:
        # OpenSSL finds only what is linked by its hash; Go reads a file that was merely copied in, too.
        files += [entry.path for entry in os.scandir(directory) if entry.is_file(follow_symlinks=False)]
    return directories, sorted(set(files))


def _trust_the_system(context: ssl.SSLContext, environment: Dict[str, str]) -> None:
    directories, files = system_trust(environment)
    for directory in directories:
        context.load_verify_locations(capath=directory)
    for path in files:
        with contextlib.suppress(OSError):
            context.load_verify_locations(path)


def proxy_for(url: SplitResult, environment: Dict[str, str]) -> Optional[SplitResult]:
    setting = environment.get(f"{url.scheme.upper()}_PROXY")
    if not setting or _goes_direct(url, environment.get("NO_PROXY", "").lower().split(",")):
        return None
    with contextlib.suppress(ValueError):
        proxy = urlsplit(setting if "://" in setting else f"http://{setting}")
        if proxy.scheme == "http" and proxy.hostname and proxy.port != 0:
            return proxy
    raise Failure(UNKNOWN, f"the runtime's {url.scheme.upper()}_PROXY is not an http:// proxy, and is not followed")


def proxy_headers(proxy: SplitResult) -> Dict[str, str]:
    if proxy.username is None:
        return {}
    return {"Proxy-Authorization": basic(unquote(proxy.username), unquote(proxy.password or ""))}


def basic(username: str, password: str) -> str:
    return "Basic " + base64.b64encode(f"{username}:{password}".encode()).decode("ascii")


def connection(
    url: SplitResult, proxy: Optional[SplitResult], context: Optional[ssl.SSLContext], timeout: float
) -> http.client.HTTPConnection:
    """A connection that is not open yet. `context` is None for plain HTTP."""
    first = proxy or url
    host, port = first.hostname or "", first.port or _PORTS[first.scheme]
    if context is None:
        return http.client.HTTPConnection(host, port, timeout=timeout)
    link = http.client.HTTPSConnection(host, port, timeout=timeout, context=context)
    if proxy:
        link.set_tunnel(url.hostname or "", url.port or _PORTS["https"], proxy_headers(proxy))
    return link


def _goes_direct(url: SplitResult, entries: List[str]) -> bool:
    host, port = url.hostname or "", str(url.port or _PORTS[url.scheme])
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or any(_names(entry.strip(), host, port) for entry in entries)
    for entry in map(str.strip, entries):
        with contextlib.suppress(ValueError):
            if entry in ("*", f"{host}:{port}", f"[{host}]:{port}") or address in ipaddress.ip_network(entry, False):
                return True
    return address.is_loopback


def _names(entry: str, host: str, port: str) -> bool:
    """`example.com` is that host and those below it; `.example.com` and `*.example.com` only those below."""
    name, _, wanted_port = entry.partition(":")
    name = name[1:] if name.startswith("*.") else name
    if not name or wanted_port not in ("", port):
        return False
    return name in ("*", host) or host.endswith(name if name.startswith(".") else f".{name}")
