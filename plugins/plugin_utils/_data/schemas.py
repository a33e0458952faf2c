# SPDX-License-Identifier: GPL-3.0-or-later
"""The types of the documents that kubeadm and the kubelet decode. `make add-release` writes schemas.json."""

from __future__ import annotations

from .._base.version import Version, known
from .load import load


def types() -> dict[str, dict[str, str]]:
    """The structs by name, as `_formats/gojson.py` takes them."""
    found: dict[str, dict[str, str]] = load("schemas")["types"]
    return found


def of_kind(api_version: str, kind: str) -> str:
    """The name of a document's struct, or `any` if the data lacks it."""
    name: str = load("schemas")["kinds"].get(f"{api_version} {kind}", "any")
    return name


def kubeadm_lacks_gate(name: str, version: Version) -> bool:
    """Of kubeadm's own gates. For a minor version whose binary was not asked, only the known removals count."""
    data = load("schemas")
    if version.short in data["kubeadm_gates"]:
        return name not in data["kubeadm_gates"][version.short]
    gone = data["kubeadm_gates_gone"].get(name)
    return gone is not None and known(gone).minor_version <= version.minor_version
