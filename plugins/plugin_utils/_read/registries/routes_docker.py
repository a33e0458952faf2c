# SPDX-License-Identifier: GPL-3.0-or-later
"""Where Docker looks for an image: daemon.json, the daemon's flags and /etc/docker/certs.d."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import Any

from ..._base.imageref import ImageRef
from ..._base.shapes import mapping, text, texts
from ..._model.files import Files
from ..runtime.daemon import Daemon
from .credentials import find_credentials, read_json
from .endpoint import Endpoint, NoRoute, at_most, covers, is_loopback, split_url

_CERTIFICATES = "/etc/docker/certs.d"
_CREDENTIAL_FILES = ["/root/.docker/config.json"]


class Routes:
    """The daemon has no credentials. Under dockershim kubeadm pulls with the `docker` command, which sends root's."""

    def __init__(self, files: Files, daemon: Daemon, *, with_credentials: bool) -> None:
        self._files = files
        self._daemon = daemon
        self._credential_files = _CREDENTIAL_FILES if with_credentials else []
        self._path = (self._flag("config-file") or ["/etc/docker/daemon.json"])[-1]

    def endpoints(self, _: str, reference: ImageRef) -> list[Endpoint]:
        settings = read_json(self._files, self._path)
        endpoints = []
        if reference.host == "docker.io":  # Docker mirrors no other registry
            for mirror in texts(settings.get("registry-mirrors")) + self._flag("registry-mirror"):
                url = split_url(mirror, self._path)
                root = url.path.rstrip("/") + "/v2"
                endpoints.append(Endpoint(url.scheme, url.netloc, reference.path, root, mirror=True))
        credentials = find_credentials(self._files, self._credential_files, reference.host, reference.path)
        endpoints.append(replace(Endpoint.direct(reference), credentials=credentials))
        return [self._with_trust(endpoint, settings) for endpoint in at_most(endpoints, self._path)]

    def proxies(self) -> dict[str, str]:
        """Those of the flags and of daemon.json, which beat the environment."""
        given: dict[str, Any] = {}
        with suppress(NoRoute):  # each route reports it
            given = mapping(read_json(self._files, self._path).get("proxies"))
        values = {
            name: (self._flag(name) or [text(given.get(name))])[-1]
            for name in ("http-proxy", "https-proxy", "no-proxy")
        }
        return {name.upper().replace("-", "_"): value for name, value in values.items() if value}

    def _with_trust(self, endpoint: Endpoint, settings: dict[str, Any]) -> Endpoint:
        insecure = texts(settings.get("insecure-registries")) + self._flag("insecure-registry")
        if is_loopback(endpoint.host) or any(covers(entry, endpoint.host) for entry in insecure):
            return replace(endpoint, verify=False, or_plain=True)
        return endpoint.with_certificates(self._files, f"{_CERTIFICATES}/{endpoint.host}")

    def _flag(self, name: str) -> list[str]:
        return [setting.value for setting in self._daemon.options(name)]
