# SPDX-License-Identifier: GPL-3.0-or-later
"""What the next upgrade would write differently. It is found here, while secret values can still be compared."""

from __future__ import annotations

from .._model.kubeadm import Drift
from .._model.kubelet import Kubelet
from . import api, kubeadm_config
from .evidence import Json
from .files import Files
from .kubeadm_config import Parsed
from .kubelet_drift import KUBELET_CONFIG, kubelet_drift
from .manifest_drift import manifest_drift
from .manifests import Manifest
from .patches import Patches
from .shapes import text

KUBESPRAY_CONFIG = "/etc/kubernetes/kubeadm-config.yaml"


def read_drift(
    files: Files,
    kubelet: Kubelet | None,
    manifests: dict[str, Manifest],
    reply: Json,
    given: Parsed | None,
    patch_folder: str | None,
) -> list[Drift]:
    # kubespray writes the manifests from its own file, and does not always store that in the cluster.
    sprayed = kubelet is not None and kubelet.layout == "kubespray"
    rendered = kubeadm_config.read_file(files, KUBESPRAY_CONFIG) if sprayed and manifests else None
    found = _of_manifests(manifests, [api.stored_config(reply), rendered])
    stored, _ = api.config_map(reply, "kubelet_config")
    if stored and kubelet and kubelet.config_file == KUBELET_CONFIG:
        found += kubelet_drift(files, stored)
    if not found:
        return []
    patches = Patches(files, patch_folder or _patch_folder(given, rendered))
    return [drift for drift in found if not patches.cover(drift)]


def _of_manifests(manifests: dict[str, Manifest], configs: list[Parsed | None]) -> list[Drift]:
    """What none of the configurations explains."""
    clusters = [parsed.cluster for parsed in configs if parsed and parsed.cluster and not parsed.config.problem]
    found = []
    for manifest in manifests.values() if clusters else ():
        first, *others = (manifest_drift(manifest, cluster) for cluster in clusters)
        found += [drift for drift in first if all(drift.setting in {d.setting for d in other} for other in others)]
    return found


def _patch_folder(given: Parsed | None, rendered: Parsed | None) -> str | None:
    """kubeadm forgets the patches of `init` and `join`, while kubespray passes them to every upgrade."""
    places = (
        (given, "UpgradeConfiguration", ("apply",)),
        (given, "UpgradeConfiguration", ("node",)),
        (rendered, "InitConfiguration", ()),
    )
    for parsed, kind, section in places:
        document = parsed.documents.get(kind) if parsed else None
        if document and (folder := text(document.get(*section, "patches", "directory"))):
            return folder
    return None
