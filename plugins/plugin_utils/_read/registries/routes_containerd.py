# SPDX-License-Identifier: GPL-3.0-or-later
"""Where containerd looks for an image: in `config_path`, else in `registry.mirrors` and `registry.configs`."""

from __future__ import annotations

import posixpath
from dataclasses import replace
from typing import Any

from ..._base import version
from ..._base.imageref import ImageRef
from ..._base.shapes import fields, mapping, text, texts
from ..._data.runtimes import Release
from ..._model.evidence import Evidence
from ..._model.runtime import Runtime
from ..runtime import containerd_hosts
from ..runtime.runtime import registry_settings
from .credentials import credentials_of
from .endpoint import Endpoint, NoRoute, api_host, at_most, host_and_port, is_loopback, split_url

_ASSUMED_VERSION = version.known("2.0")  # where the version could not be learned


class Routes:
    def __init__(self, evidence: Evidence, runtime: Runtime) -> None:
        settings = registry_settings(evidence, runtime)
        self._files = evidence.files
        self._release = Release("containerd", version.parse(runtime.version) or _ASSUMED_VERSION)
        self._registry = fields(settings.get("registry"))
        self._configs = {host: fields(config) for host, config in mapping(self._registry.get("configs")).items()}
        for address, auth in mapping(self._registry.get("auths")).items():
            host = address.partition("://")[2].partition("/")[0] if "://" in address else address
            self._configs[host] = {**self._configs.get(host, {}), "auth": auth}
        path = text(self._registry.get("config_path"))
        # Until a restart, the daemon pulls with the settings that it has loaded. Only 1.x reports them.
        answer = evidence.ask("cri", runtime.endpoint) if runtime.endpoint else None
        path = mapping(mapping(mapping(answer).get("info")).get("registry")).get("configPath", path)
        self._by_transfer = not settings.get("local_pull", True)
        self._roots = containerd_hosts.directories(path, self._by_transfer)

    def endpoints(self, _: str, reference: ImageRef) -> list[Endpoint]:
        found = self._of_directories(reference) if self._roots or self._by_transfer else self._of_mirrors(reference)
        own = api_host(reference.host)
        shared = _headers(self._registry.get("headers"))
        return [
            replace(
                endpoint,
                namespace=None if endpoint.host == own else reference.host,
                mirror=endpoint.mirror and endpoint.host != own,
                vital=True,
                headers=shared | endpoint.headers,
                credentials=credentials_of(self._configs.get(endpoint.host, {}).get("auth")),
            )
            for endpoint in at_most(found, "containerd")
        ]

    def _of_mirrors(self, reference: ImageRef) -> list[Endpoint]:
        mirrors = mapping(self._registry.get("mirrors"))
        addresses = texts(fields(mirrors.get(reference.host, mirrors.get("*"))).get("endpoint"))
        endpoints = [self._mirror(address, reference) for address in addresses]
        if all(endpoint.host != reference.host for endpoint in endpoints):
            endpoints.append(self._mirror(api_host(reference.host), reference))
        return endpoints

    def _mirror(self, address: str, reference: ImageRef) -> Endpoint:
        if "://" not in address:
            address = f"{'http' if is_loopback(address.partition('/')[0]) else 'https'}://{address}"
        url = split_url(address, "registry.mirrors")
        reads_tls = self._release.has("reads_tls_from_registry_configs")
        tls = fields(self._configs.get(url.netloc, {}).get("tls")) if reads_tls else {}
        ca, certificate, key = (text(tls.get(name)) for name in ("ca_file", "cert_file", "key_file"))
        return Endpoint(
            url.scheme,
            url.netloc,
            reference.path,
            root=url.path.rstrip("/") if url.path else "/v2",
            mirror=True,
            verify=tls.get("insecure_skip_verify") is not True,
            cas=[ca] if ca else [],
            clients=[[certificate, key]] if certificate or key else [],
        )

    def _of_directories(self, reference: ImageRef) -> list[Endpoint]:
        name, colon, port = reference.host.rpartition(":")
        names = [*([f"{name}_{port}_"] if colon else []), reference.host, "_default"]
        directories = (posixpath.join(root, name) for root in self._roots for name in names)
        directory = next(filter(self._files.exists, directories), None)
        if directory is None:
            return [_as_registry(Endpoint.direct(reference))]
        file = containerd_hosts.read_hosts_file(self._files.get(f"{directory}/hosts.toml"), self._release)
        if file.settings is not None:
            return _of_hosts_file(file.settings, directory, reference)
        if file.problem and not file.problem.certain:
            raise NoRoute(file.problem.message)
        return [_as_registry(Endpoint.direct(reference).with_certificates(self._files, directory))]


def _of_hosts_file(top: dict[str, Any], directory: str, reference: ImageRef) -> list[Endpoint]:
    """The `host` tables in their order, then `server`, which without a value is the registry itself."""
    tables = [(address, settings, True) for address, settings in top["host"].items()]
    endpoints = []
    for address, settings, mirror in (*tables, (top.get("server", ""), top, False)):
        capabilities = [one.lower() for one in texts(settings.get("capabilities"))] or ["pull", "resolve"]
        endpoint = replace(
            _located(address, settings.get("override_path", False), directory, reference),
            mirror=mirror,
            resolves="resolve" in capabilities,
            verify=not settings.get("skip_verify"),
            cas=[posixpath.join(directory, path) for path in _paths(settings.get("ca", []))],
            clients=[[posixpath.join(directory, path) for path in pair] for pair in _pairs(settings.get("client", []))],
            headers=_headers(settings.get("header")),
        )
        has_tls = settings.keys() & {"ca", "client", "skip_verify"}
        if not address:
            endpoint = _as_registry(endpoint)
        elif endpoint.scheme == "http" and has_tls and host_and_port(endpoint.host)[1] != "80":
            endpoint = replace(endpoint, scheme="https", or_plain=True)
        if "pull" in capabilities:
            endpoints.append(endpoint)
    return endpoints


def _located(address: str, override_path: bool, directory: str, reference: ImageRef) -> Endpoint:
    if not address:
        return Endpoint.direct(reference)
    url = split_url(address if address.startswith("http") else f"https://{address}", f"{directory}/hosts.toml")
    root = posixpath.normpath(url.path).rstrip("/") if url.path else ""
    return Endpoint(
        url.scheme, url.netloc, reference.path, root if override_path or root.endswith("/v2") else f"{root}/v2"
    )


def _as_registry(endpoint: Endpoint) -> Endpoint:
    """A registry on the node itself needs no certificate, and on a port of its own no TLS."""
    if not is_loopback(endpoint.host):
        return endpoint
    port = host_and_port(endpoint.host)[1]
    if port == "80":
        return replace(endpoint, scheme="http")
    return replace(endpoint, verify=False, or_plain=port not in ("", "443"))


def _paths(value: Any) -> list[str]:
    return [value] if isinstance(value, str) else texts(value)


def _pairs(value: Any) -> list[list[str]]:
    """A single file holds both the certificate and its key."""
    items = value if isinstance(value, list) else [value]
    pairs = [[item, item] if isinstance(item, str) else _paths(item) for item in items]
    return [[certificate, key or certificate] for certificate, key in pairs]


def _headers(value: Any) -> dict[str, str]:
    return {name.title(): text(item) or ", ".join(texts(item)) for name, item in mapping(value).items()}
