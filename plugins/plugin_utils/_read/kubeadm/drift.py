# SPDX-License-Identifier: GPL-3.0-or-later
"""What the next upgrade would write differently. It is found here, while secret values can still be compared."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from ..._base.secrets import mask_value
from ..._base.shapes import Json, text
from ..._model.files import Files
from ..._model.kubeadm import Drift, KubeadmStep
from ..._model.kubelet import Kubelet
from . import api, kubeadm_config
from .kubeadm_config import Parsed
from .kubelet_drift import KUBELET_CONFIG, differing, kubelet_drift
from .manifest_drift import manifest_drift
from .manifests import Manifest
from .patched import drift_after
from .patches import KUBELET, read_patches

KUBESPRAY_CONFIG = "/etc/kubernetes/kubeadm-config.yaml"

_USUAL_PLACES = ("/etc/kubernetes", "/etc/kubeadm")

DriftWith = Callable[[str | None], list[Drift]]  # by the directory of patches


@dataclass(frozen=True)
class Upgrade:
    steps: dict[str, KubeadmStep]
    given: Parsed | None
    proxies: list[str] | None  # the names of the proxy variables that kubeadm will have


def read_drift(
    files: Files, kubelet: Kubelet | None, manifests: dict[str, Manifest], reply: Json, upgrade: Upgrade
) -> list[Drift]:
    # kubespray writes the manifests from its own file, and does not always store that in the cluster.
    by_kubespray = kubelet is not None and kubelet.layout == "kubespray"
    rendered = kubeadm_config.read_file(files, KUBESPRAY_CONFIG) if by_kubespray and manifests else None
    configs = [api.stored_config(reply), rendered]
    of_manifests = _of_manifests(manifests, configs, None if by_kubespray else upgrade.proxies)
    stored, _ = api.config_map(reply, "kubelet_config")
    of_kubelet = kubelet_drift(files, stored) if stored and kubelet and kubelet.config_file == KUBELET_CONFIG else []

    def drift_with(directory: str | None) -> list[Drift]:
        patches = read_patches(files, directory)
        found = [one for name, drifts in of_manifests.items() for one in drift_after(patches, manifests[name], drifts)]
        left = differing(files, patches.apply(KUBELET, stored.value)) if stored and of_kubelet else ()
        return [*map(masked, found), *(drift for drift in of_kubelet if drift.setting in left)]

    if by_kubespray:
        # kubeadm forgets the patches of `init` and `join`, while kubespray passes them to every upgrade.
        return drift_with(next(_named_in(rendered), None))
    found = _of_steps(upgrade.steps, drift_with)
    for directory in dict.fromkeys(_patches_on_the_host(files, upgrade)) if found else ():
        left = {key(drift) for drift in drift_with(directory)}
        unpatched = {key(drift) for drift in drift_with(None)}
        found = [
            replace(one, patches=one.patches or directory) if key(one) in unpatched - left else one for one in found
        ]
    return found


def key(drift: Drift) -> tuple[str, str]:
    return drift.component, drift.setting


def masked(drift: Drift) -> Drift:
    if drift.kind != "flag":
        return drift
    found, stored = (value and mask_value(drift.name, value) for value in (drift.found, drift.stored))
    return replace(drift, found=found, stored=stored)


def _of_manifests(
    manifests: dict[str, Manifest], configs: list[Parsed | None], proxies: list[str] | None
) -> dict[str, list[Drift]]:
    """What none of the configurations explains, by component."""
    clusters = [parsed.cluster for parsed in configs if parsed and parsed.cluster and not parsed.config.problem]
    found = {}
    for name, manifest in manifests.items() if clusters else ():
        first, *others = (manifest_drift(manifest, cluster, proxies) for cluster in clusters)
        found[name] = [one for one in first if all(one.setting in {d.setting for d in other} for other in others)]
    return found


def _of_steps(steps: dict[str, KubeadmStep], drift_with: DriftWith) -> list[Drift]:
    found: dict[tuple[str, str], Drift] = {}
    for command, step in steps.items():
        for drift in drift_with(step.patches):
            if drift.component not in step.leaves:
                first = found.get(key(drift), drift)
                found[key(drift)] = replace(first, commands=[*(first.commands or ()), command])
    return list(found.values())


def _patches_on_the_host(files: Files, upgrade: Upgrade) -> Iterator[str]:
    yield from (step.patches for step in upgrade.steps.values() if step.patches)
    yield from _named_in(upgrade.given)
    for place in _USUAL_PLACES:
        yield from (path for path in files.children(place) if "patch" in posixpath.basename(path))


def _named_in(parsed: Parsed | None) -> Iterator[str]:
    for kind in ("InitConfiguration", "JoinConfiguration"):
        document = parsed.documents.get(kind) if parsed else None
        if document and (directory := text(document.get("patches", "directory"))):
            yield directory
