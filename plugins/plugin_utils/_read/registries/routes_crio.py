# SPDX-License-Identifier: GPL-3.0-or-later
"""Where CRI-O looks for an image: registries.conf and its drop-ins, certs.d, and the credential files."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property

from ..._base import imageref
from ..._base.imageref import ImageRef
from ..._base.shapes import Json, text
from ..._formats.toml import toml
from ..._model.evidence import Evidence
from ..._model.runtime import Runtime
from ..runtime import crio
from ..runtime.crio_registries import tables
from ..runtime.daemon import find_daemon
from .credentials import find_credentials
from .endpoint import Endpoint, NoRoute, at_most, covers, is_loopback

_CERTIFICATES = ("/root/.config/containers/certs.d", "/etc/containers/certs.d", "/etc/docker/certs.d")
_CREDENTIAL_FILES = [
    "/run/containers/0/auth.json",
    "/root/.config/containers/auth.json",
    "/root/.docker/config.json",
    "/root/.dockercfg",
]


class Routes:
    def __init__(self, evidence: Evidence, runtime: Runtime) -> None:
        self._files = evidence.files
        self._daemon = find_daemon(evidence, "cri-o")
        self._pause_image = runtime.sandbox_image.value if runtime.sandbox_image else None

    def endpoints(self, image: str, reference: ImageRef) -> list[Endpoint]:
        if not image.lower().startswith((f"{reference.host}/", "index.docker.io/")):
            raise NoRoute("the name has no registry, and CRI-O's search for one is not followed")
        try:
            return self._endpoints(image, reference)
        except toml.Unloadable as error:
            raise NoRoute(error.problem.message) from None

    def _endpoints(self, image: str, reference: ImageRef) -> list[Endpoint]:
        name = str(reference)
        matching = [prefix for prefix in self._registries if _matched(name, prefix)]
        prefix = max(matching, key=len, default="")
        registry = self._registries.get(prefix, {})
        if registry.get("blocked"):
            raise NoRoute("registries.conf blocks that registry", "refused")
        unfit = "tag-only" if reference.digest else "digest-only"
        mirrors = [mirror for mirror in tables(registry.get("mirror")) if mirror.get("pull-from-mirror") != unfit]
        if registry.get("mirror-by-digest-only") and not reference.digest:
            mirrors = []
        own = self._option("pause_image_auth_file") if image == self._pause_image else ""
        named = own or self._option("global_auth_file")
        endpoints = []
        for place in (*mirrors, registry):
            location = text(place.get("location")).rstrip("/")
            there = imageref.parse(location + name[_matched(name, prefix) :]) if location else reference
            if there is None:
                raise NoRoute("registries.conf leads to a name that is no image reference")
            endpoint = self._endpoint(there, place.get("insecure") is True, [named] if named else _CREDENTIAL_FILES)
            endpoints.append(replace(endpoint, mirror=place is not registry))
        return at_most(endpoints, "registries.conf")

    def _endpoint(self, reference: ImageRef, insecure: bool, credential_files: list[str]) -> Endpoint:
        if not (self._daemon.release and self._daemon.release.has("ignores_insecure_registries")):
            listed = crio.insecure_registries(self._daemon, self._config)
            insecure = (
                insecure or is_loopback(reference.host) or any(covers(one.value, reference.host) for one in listed)
            )
        credentials = find_credentials(self._files, credential_files, reference.host, reference.path)
        endpoint = replace(Endpoint.direct(reference), verify=not insecure, or_plain=insecure, credentials=credentials)
        directory = next(filter(self._files.exists, (f"{top}/{reference.host}" for top in _CERTIFICATES)), None)
        return endpoint.with_certificates(self._files, directory) if directory else endpoint

    def _option(self, key: str) -> str:
        given = self._daemon.option(key.replace("_", "-"), variable=f"CONTAINER_{key.upper()}")
        return given.value if given else text(toml.leaf_at(self._config.table, "crio", "image", key).value)

    @cached_property
    def _config(self) -> crio.Config:
        return crio.load(self._files, self._daemon)

    @cached_property
    def _registries(self) -> dict[str, Json]:
        return crio.registries(self._files, self._daemon)


def _matched(name: str, prefix: str) -> int:
    """How much of an image's name the prefix stands for; 0 if it does not match."""
    if prefix.startswith("*."):
        host = name.partition("/")[0].partition(":")[0]
        return len(host) if host.endswith(prefix[1:]) else 0
    return len(prefix) if name.startswith(prefix) and name[len(prefix) : len(prefix) + 1] in ":/@" else 0
