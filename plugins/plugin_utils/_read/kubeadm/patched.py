# SPDX-License-Identifier: GPL-3.0-or-later
"""What is left of a drift once kubeadm has applied some patches."""

from __future__ import annotations

import copy

from ..._model.base import Source
from ..._model.kubeadm import Drift, split_setting
from . import pod_settings
from .manifest_drift import is_critical
from .manifests import Manifest
from .patches import Patches


def drift_after(patches: Patches, manifest: Manifest, drifts: list[Drift]) -> list[Drift]:
    """The unmasked `drifts` that the patches do not restore, and the settings that the patches remove."""
    name = manifest.name
    if all(patch.target != name for patch in patches.all):
        return drifts
    now = pod_settings.settings(manifest.document.value, name)
    data = data_settings(manifest, now)

    def settings_of(drift: Drift) -> list[str]:
        return data if drift.kind == "data-directory" else [drift.setting]

    plain = copy.deepcopy(manifest.document.value)
    for drift in drifts:
        for setting in settings_of(drift):
            pod_settings.put(plain, name, setting, drift.stored)
        if drift.kind == "data-directory":
            for mount in plain["spec"]["containers"][manifest.container[-1]].get("volumeMounts") or ():
                if f"volume {mount.get('mountPath')}" in data:
                    mount["mountPath"] = drift.stored
    future = pod_settings.settings(patches.apply(name, plain), name)

    def is_kept(setting: str) -> bool:
        # A patch may repeat one of kubeadm's flags, and the last one counts.
        return (
            future.get(setting, [])[-len(now[setting]) :] == now[setting] if setting in now else setting not in future
        )

    left = [drift for drift in drifts if not all(map(is_kept, settings_of(drift)))]
    known = {setting for drift in drifts for setting in settings_of(drift)}
    for setting in now:
        critical = is_critical(manifest, setting)
        if setting not in known and not is_kept(setting) and (critical or setting not in future):
            found, written = (shown(setting, values.get(setting)) for values in (now, future))
            left.append(Drift(name, setting, found, written, Source(manifest.document.file), critical))
    return left


def shown(setting: str, values: list[str] | None) -> str | None:
    """A variable's value may be a secret under any name."""
    return None if values is None else "set" if split_setting(setting)[0] == "env" else ",".join(values)


def data_settings(manifest: Manifest, settings: dict[str, list[str]]) -> list[str]:
    """The flag and the volume that together say where etcd keeps its data."""
    volumes = [setting for setting in settings if split_setting(setting)[0] == "volume"]
    critical = [volume for volume in volumes if is_critical(manifest, volume)]
    return ["--data-dir", *critical] if manifest.name == "etcd" else []
