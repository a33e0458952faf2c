# SPDX-License-Identifier: GPL-3.0-or-later
"""Compare the manifests with the copies that an upgrade keeps until it is verified. This needs no API server."""

from __future__ import annotations

import posixpath

from ....module_utils._upgrading._old_manifests import DIRECTORY, UNVERIFIED
from ..._data.load import load
from ..._formats.yaml.yamlfile import YamlError
from ..._model.base import Source
from ..._model.files import Files
from ..._model.kubeadm import Drift
from . import pod_settings
from .drift import masked
from .manifest_drift import is_critical, is_kubeadm_default
from .manifests import Manifest, read_manifest
from .patched import shown


def read_lost(files: Files, manifests: dict[str, Manifest]) -> list[Drift]:
    if not manifests or not files.exists(UNVERIFIED):
        return []
    pairs = ((old_manifest(files, manifest), manifest) for manifest in manifests.values())
    return [masked(drift) for old, new in pairs if old for drift in lost(old, new)]


def old_manifest(files: Files, manifest: Manifest) -> Manifest | None:
    try:
        return read_manifest(files, posixpath.join(DIRECTORY, f"{manifest.name}.yaml"))
    except YamlError:
        return None


def lost(old: Manifest, new: Manifest) -> list[Drift]:
    """What is gone, or is back at kubeadm's default. Any other new value was asked for, unless it is a critical one."""
    name, found = old.name, []
    before, after = (pod_settings.settings(manifest.document.value, name) for manifest in (old, new))
    for setting, values in before.items():
        now, critical = after.get(setting), is_critical(old, setting)
        if now is None:
            is_lost = not _is_optional_default(name, setting, values)
        else:
            was_own, is_own = (is_kubeadm_default(name, setting, ",".join(each)) for each in (values, now))
            is_lost = not set(values) <= set(now) and (critical or (is_own and not was_own))
        if is_lost:
            source = Source(old.document.file)
            found.append(Drift(name, setting, shown(setting, values), shown(setting, now), source, critical))
    return found


def _is_optional_default(component: str, setting: str, values: list[str]) -> bool:
    always = load("kubeadm-defaults")["components"][component]["always"]
    return setting[2:] not in always and is_kubeadm_default(component, setting, ",".join(values))
