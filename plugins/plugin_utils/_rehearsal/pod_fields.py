# SPDX-License-Identifier: GPL-3.0-or-later
"""Edits to the fields of a manifest that kubeadm's configuration has no setting for, such as a probe's timeout.

An audit cannot tell these from kubeadm's own values. The manifest that kubeadm prints can.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from .._base.shapes import mapping
from .._formats.yaml.yamlfile import Key
from .._model.kubeadm import Drift
from .._read.kubeadm.manifests import Manifest

# What `pod_settings` compares, and what kubeadm changes by itself from one release or run to the next.
_OF_THE_POD = ("containers", "initContainers", "volumes", "hostAliases", "dnsConfig")
_OF_THE_CONTAINER = ("command", "args", "env", "resources", "volumeMounts", "image", "ports", "httpGet")
_KUBEADMS = ("kubeadm.kubernetes.io/", "startupProbe.failureThreshold")


def lost(old: Manifest, new: Manifest, patched: Manifest) -> Iterator[Drift]:
    """`patched` is `old` with the step's patches applied. Another value that they write is meant, and is no loss."""
    coming, meant = ({name: value for name, _, value in _fields(each)} for each in (new, patched))
    for name, path, value in _fields(old):
        is_lost = name not in coming or coming[name] not in (value, meant.get(name))
        if is_lost and not any(part in name for part in _KUBEADMS):
            yield Drift(old.name, name, _shown(value), _shown(coming.get(name)), old.document.source(*path))


def _fields(manifest: Manifest) -> Iterator[tuple[str, tuple[Key, ...], Any]]:
    document = manifest.document
    for place, left_out in ((("spec",), _OF_THE_POD), (manifest.container, _OF_THE_CONTAINER)):
        for path, value in _leaves(document.get(*place), left_out):
            yield ".".join(path if place[1:] else ("spec", *path)), (*place, *path), value
    for part in ("labels", "annotations"):
        for key, value in mapping(document.get("metadata", part)).items():
            yield f"{part}.{key}", ("metadata", part, key), value


def _leaves(section: Any, left_out: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Any]]:
    for key, value in mapping(section).items():
        if key in left_out or value in (None, "", []):
            continue
        inner = _leaves(value, left_out) if isinstance(value, dict) else [((), value)]
        yield from (((str(key), *path), leaf) for path, leaf in inner)


def _shown(value: Any) -> str | None:
    """Free text may be secret."""
    return None if value is None else str(value).lower() if isinstance(value, int) else "set"
