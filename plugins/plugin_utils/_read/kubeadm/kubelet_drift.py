# SPDX-License-Identifier: GPL-3.0-or-later
"""Compare the kubelet's config.yaml with the ConfigMap that an upgrade writes it from."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from ..._base.secrets import MASK, mask_config
from ..._data.load import load
from ..._formats.yaml import yamlfile
from ..._formats.yaml.yamlfile import Document, YamlError
from ..._model.files import Files
from ..._model.kubeadm import Drift

KUBELET_CONFIG = "/var/lib/kubelet/config.yaml"

Path = tuple[str, ...]

_UNITS = {"h": 3600, "m": 60, "s": 1, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
_SPAN = r"(\d{1,12}(?:\.\d{1,9})?)(ms|us|ns|h|m|s)"
_EMPTY: tuple[Any, ...] = (None, "", [], {})


def kubelet_drift(files: Files, stored: Document) -> list[Drift]:
    try:
        own = _load(files.get(KUBELET_CONFIG).data)
    except YamlError:
        return []  # kubelet-args-invalid reports it
    if not isinstance(own.value, dict):
        return []
    return [
        Drift(
            "kubelet",
            ".".join(path),
            _shown(path, own.get(*path)),
            _shown(path, stored.get(*path)),
            own.source(*path),
            vital=path[0] == "authentication" and path[-1] != "cacheTTL",
        )
        for path in _differences(own.value, stored.value)
    ]


def differing(files: Files, stored: Any) -> set[str]:
    """The settings that differ from a configuration, for a config.yaml that has drift."""
    return {".".join(path) for path in _differences(_load(files.get(KUBELET_CONFIG).data).value, stored)}


def is_tuned(stored: Document) -> bool:
    """Whether the ConfigMap holds more than kubeadm would make from nothing."""
    return any(_differences(stored.value, {}))


@lru_cache(maxsize=16)
def _load(content: bytes) -> Document:
    return yamlfile.load(content, KUBELET_CONFIG)


def _differences(own: Any, stored: Any) -> Iterator[Path]:
    data = load("kubeadm-defaults")["kubelet"]
    ours, theirs = dict(_leaves(own, ())), dict(_leaves(stored, ()))
    for path in {**ours, **theirs}:
        name, values = ".".join(path), (ours.get(path), theirs.get(path))
        if values[0] == values[1] or name in data["per_node"]:
            continue
        if path not in theirs and (name in data["filled_in"] or values[0] == data["per_node_values"].get(name)):
            continue
        found, wanted = (_effective(path, value, data["defaults"].get(name)) for value in values)
        if found != wanted:
            yield path


def _leaves(value: Any, path: Path) -> Iterator[tuple[Path, Any]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _leaves(item, (*path, key))
    elif path and value not in _EMPTY:
        yield path, value


def _effective(path: Path, value: Any, default: Any) -> Any:
    """kubeadm writes out Go's zero values and respells durations, so the texts differ where the meaning does not."""
    if value is None or value == "0s":
        value = default
    if isinstance(value, str) and re.fullmatch(f"(?:{_SPAN}){{1,6}}", value):
        return sum(float(number) * _UNITS[unit] for number, unit in re.findall(_SPAN, value)) or None
    # A gate that is set to false differs from one that is not set.
    return None if value in (0, "0") and path[0] != "featureGates" else value


def _shown(path: Path, value: Any) -> str | None:
    if value in (*_EMPTY, "0s"):
        return None
    if path[0] == "staticPodURLHeader":
        return MASK
    shown = mask_config(path[-1], value)
    return shown if isinstance(shown, str) else json.dumps(shown)
