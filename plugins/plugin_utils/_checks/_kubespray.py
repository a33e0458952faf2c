# SPDX-License-Identifier: GPL-3.0-or-later
"""What a check declares about kubespray: the variables behind its fault, and when kubespray's run corrects it."""

from __future__ import annotations

import posixpath
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from .._base import imageref
from .._data import kubespray as releases
from .._fixes.diagnostic import Diagnostic, Skip
from .._model.base import Source
from .._model.fleet import Host
from .._model.kubeadm import MANIFESTS
from .._model.kubespray import Kubespray

# The values of container_manager, each with our name for that runtime.
RUNTIMES = {"containerd": "containerd", "crio": "cri-o", "docker": "docker"}

NO_CHECKOUT = Skip("no kubespray checkout is at hand (run from one, or set lockstep_kubespray_dir)")

PAUSE_VARIABLES = "pod_infra_image_repo and pod_infra_version"
RUNTIME_VARIABLES = "the containerd_* or crio_* variables"

_RENDERED_FILES = (
    *("/etc/kubernetes/kubelet.env", "/etc/kubernetes/kubelet-config.yaml", "/etc/systemd/system/kubelet.service"),
    *("/etc/containerd/config.toml", "/etc/crio/crio.conf", "/etc/systemd/system/cri-dockerd.service"),
)

Condition = Callable[[Host, Kubespray, Diagnostic], bool]


@dataclass(frozen=True)
class WithKubespray:
    variables: str  # in words, for remedies and the check's page
    corrects: Condition | None = None  # whether kubespray's run ends the fault before it can do harm
    is_default: Condition | None = None  # whether what was found is simply kubespray's own default
    discards: bool = False  # the run ends the fault by discarding the user's edit, so the remedy still applies
    # For a fault in the inventory itself: what the variable holds, and how its name can end.
    holds: Literal["arguments", "repository"] | None = None
    suffixes: tuple[str, ...] = ("",)


def always(host: Host, kubespray: Kubespray, diagnostic: Diagnostic) -> bool:
    return True


def reinstalls(host: Host, kubespray: Kubespray, diagnostic: Diagnostic) -> bool:
    """kubespray installs the runtime and the kubelet, writes their settings and restarts them."""
    return diagnostic.source is None or diagnostic.source.file in _RENDERED_FILES


def reinstalls_before_joining(host: Host, kubespray: Kubespray, diagnostic: Diagnostic) -> bool:
    """An upgrade pulls images, drains and runs kubeadm before it reinstalls anything, so only a new node is safe."""
    return reinstalls(host, kubespray, diagnostic) and not host.node.kubeadm.joined


def rewrites_file(host: Host, kubespray: Kubespray, diagnostic: Diagnostic) -> bool:
    if is_stored(diagnostic.source):
        return diagnostic.severity == "warning" or upgrades_from_inventory(host, kubespray)
    return diagnostic.source is not None and diagnostic.source.file in _RENDERED_FILES


def sets_wanted_images(host: Host, kubespray: Kubespray) -> bool:
    """kubespray does not read lockstep_pause_image and lockstep_image_repository, so its variables must agree."""
    pairs = (
        (host.options.pause_image, kubespray.pause_image, imageref.same_image),
        (host.options.image_repository, kubespray.repository, imageref.same_repository),
    )
    return all(not asked or (given is not None and same(given.value, asked)) for asked, given, same in pairs)


def is_stored(source: Source | None) -> bool:
    """Whether this is kubeadm's stored configuration, or a manifest made from it."""
    if source is None:
        return False
    directory, name = posixpath.split(source.file)
    return source.kind == "ConfigMap" or (directory == MANIFESTS and name.startswith("kube-"))


def upgrades_from_inventory(host: Host, kubespray: Kubespray) -> bool:
    """Later releases upgrade from the stored configuration, and only then replace it with the inventory's."""
    able = releases.installing(host.wanted.target)
    return releases.has(kubespray.release or (str(able[-1]) if able else None), "upgrades_from_stored") is False


def _moves_repository(host: Host, kubespray: Kubespray, diagnostic: Diagnostic) -> bool:
    return sets_wanted_images(host, kubespray) and rewrites_file(host, kubespray, diagnostic)


IMAGE_REPOSITORY = WithKubespray("kube_image_repo", _moves_repository, holds="repository", suffixes=("_repo", "_image"))
