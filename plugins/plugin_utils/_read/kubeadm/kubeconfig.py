# SPDX-License-Identifier: GPL-3.0-or-later
"""The current context of a kubeconfig: its server and certificates. Its key never reaches the controller."""

from __future__ import annotations

import base64
import posixpath
import re
from dataclasses import dataclass

from ..._base.shapes import mapping, sequence, text
from ..._formats.yaml import yamlfile
from ..._formats.yaml.yamlfile import Document, Key, YamlError
from ..._model.base import Problem, Source
from ..._model.files import Files

_SERVER = re.compile(r"(?:\w+://)?(?:[^/]*@)?(\[[^\]]*\]|[^/:?#]+)(?::(\d+))?")


@dataclass(frozen=True)
class Pem:
    source: Source
    data: bytes = b""
    embedded: bool = False
    problem: Problem | None = None


@dataclass(frozen=True)
class Kubeconfig:
    server: str | None = None  # host:port
    authority: Pem | None = None
    certificate: Pem | None = None


def read_kubeconfig(files: Files, path: str) -> Kubeconfig:
    """An absent file gives nothing; a broken one gives a certificate with that problem."""
    if not files.exists(path):
        return Kubeconfig()
    try:
        document = yamlfile.read(files, path)
        context = mapping(document.get(*_named(document, "context", document.get("current-context"))))
        cluster = _named(document, "cluster", context.get("cluster"))
        user = _named(document, "user", context.get("user"))
    except YamlError as error:
        return Kubeconfig(certificate=Pem(Source(path), problem=error.problem))
    server = _SERVER.match(text(document.get(*cluster, "server")).strip())
    return Kubeconfig(
        server=f"{server[1]}:{server[2] or 443}" if server else None,
        authority=_material(files, document, cluster, "certificate-authority"),
        certificate=_material(files, document, user, "client-certificate"),
    )


def named_files(files: Files, path: str) -> list[str]:
    """The certificates and the key that the current context keeps in other files."""
    try:
        document = yamlfile.read(files, path)
        context = mapping(document.get(*_named(document, "context", document.get("current-context"))))
        cluster, user = (_named(document, kind, context.get(kind)) for kind in ("cluster", "user"))
    except YamlError:
        return []
    keys = ((*cluster, "certificate-authority"), (*user, "client-certificate"), (*user, "client-key"))
    return [posixpath.join(posixpath.dirname(path), name) for key in keys if (name := text(document.get(*key)))]


def read_pem(files: Files, path: str) -> Pem | None:
    entry = files.get(path)
    return Pem(Source(entry.path), entry.data, problem=entry.problem) if files.exists(path) else None


def _named(document: Document, kind: str, name: object) -> tuple[Key, ...]:
    for index, item in enumerate(sequence(document.get(f"{kind}s"))):
        if name and mapping(item).get("name") == name:
            return (f"{kind}s", index, kind)
    raise YamlError(Problem(f"{document.file} lacks its current {kind}", document.source("current-context")))


def _material(files: Files, document: Document, section: tuple[Key, ...], name: str) -> Pem | None:
    if embedded := document.setting(*section, f"{name}-data"):
        source = embedded.source or Source(document.file)
        try:
            return Pem(source, base64.b64decode(embedded.value), embedded=True)
        except ValueError:
            return Pem(source, problem=Problem(f"{name}-data in {document.file} is not base64", source))
    path = text(document.get(*section, name))
    return read_pem(files, posixpath.join(posixpath.dirname(document.file), path)) if path else None
