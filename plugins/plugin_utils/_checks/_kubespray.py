# SPDX-License-Identifier: GPL-3.0-or-later
"""What a check declares about kubespray: the variables behind its fault, and when kubespray's run corrects it."""

from __future__ import annotations

import posixpath
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from .._base import imageref
from .._fixes.diagnostic import Diagnostic, InventoryEdit, Skip
from .._model.base import Source
from .._model.fleet import Host
from .._model.kubeadm import MANIFESTS
from .._model.kubespray import Kubespray
from .._policy.images.needed import has_stored_images
from .._policy.images.repositories import reads_stored_config

# The values of container_manager, each with our name for that runtime.
RUNTIMES = {"containerd": "containerd", "crio": "cri-o", "docker": "docker"}

NO_CHECKOUT = Skip("no kubespray checkout is at hand (run from one, or set lockstep_kubespray_dir)")

PAUSE_VARIABLES = "pod_infra_image_repo and pod_infra_version"
RUNTIME_VARIABLES = "the containerd_* or crio_* variables"

MOVE_STORED = (
    "kubeadm upgrades from the configuration stored in the cluster, and kubespray replaces that only afterwards. "
    "Before the run, change every imageRepository that begins with {old} to begin with {new}, those under `dns` and "
    "`etcd` too, with `kubectl -n kube-system edit configmap kubeadm-config`."
)

Condition = Callable[[Host, Kubespray, Diagnostic], bool]


@dataclass(frozen=True)
class WithKubespray:
    variables: str  # in words, for remedies and the check's page
    corrects: Condition | None = None  # whether kubespray's run ends the fault before it can do harm
    is_default: Condition | None = None  # whether what was found is simply kubespray's own default
    discards: bool = False  # the run ends the fault by discarding the user's edit, so the remedy still applies
    rendered: bool = True  # a check of one host also judges the host as kubespray will leave it
    outlined: bool = False  # even without a checkout, it is known what kubespray writes in place of the fault
    pins: tuple[str, ...] = ()  # the variables that name a version which the check may find at fault
    # For a fault in the inventory itself: what the variable holds, and how its name can end.
    holds: Literal["arguments", "repository"] | None = None
    suffixes: tuple[str, ...] = ("",)


def always(host: Host, kubespray: Kubespray, diagnostic: Diagnostic) -> bool:
    return True


def reinstalls(host: Host, kubespray: Kubespray, diagnostic: Diagnostic) -> bool:
    """kubespray installs the runtime and the kubelet, writes their settings and restarts them."""
    return diagnostic.source is None or is_rewritten(kubespray, diagnostic.source)


def reinstalls_before_joining(host: Host, kubespray: Kubespray, diagnostic: Diagnostic) -> bool:
    """An upgrade pulls images, drains and runs kubeadm before it reinstalls anything, so only a new node is safe."""
    return reinstalls(host, kubespray, diagnostic) and not host.node.kubeadm.joined


def rewrites_file(host: Host, kubespray: Kubespray, diagnostic: Diagnostic) -> bool:
    if is_stored(diagnostic.source):
        return diagnostic.severity == "warning" or not reads_stored_config(host)
    return is_rewritten(kubespray, diagnostic.source)


def is_rewritten(kubespray: Kubespray, source: Source | None) -> bool:
    return source is not None and kubespray.future is not None and source.file in kubespray.future.files


def sets_wanted_images(host: Host, kubespray: Kubespray) -> bool:
    """kubespray does not read lockstep_pause_image and lockstep_image_repository, so its variables must agree."""
    pairs = (
        (host.options.pause_image, kubespray.pause_image, imageref.same_image),
        (host.options.image_repository, kubespray.repository, imageref.same_repository),
    )
    return all(not asked or (given is not None and same(given.value, asked)) for asked, given, same in pairs)


def set_variable(kubespray: Kubespray, name: str, value: str) -> InventoryEdit | None:
    """Change the variable where the inventory sets it, or else add it."""
    if name in kubespray.variables:
        return InventoryEdit(kubespray.variables[name].source, name, value)
    return InventoryEdit(Source(kubespray.variables_file), name, value, adds=True) if kubespray.variables_file else None


def is_stored(source: Source | None) -> bool:
    """Whether this is kubeadm's stored configuration, or a manifest made from it."""
    if source is None:
        return False
    directory, name = posixpath.split(source.file)
    return source.kind == "ConfigMap" or (directory == MANIFESTS and name.startswith("kube-"))


def _moves_repository(host: Host, kubespray: Kubespray, diagnostic: Diagnostic) -> bool:
    if is_stored(diagnostic.source) and reads_stored_config(host):
        return diagnostic.severity == "warning" and sets_wanted_images(host, kubespray) and has_stored_images(host)
    return sets_wanted_images(host, kubespray) and rewrites_file(host, kubespray, diagnostic)


IMAGE_REPOSITORY = WithKubespray("kube_image_repo", _moves_repository, holds="repository", suffixes=("_repo", "_image"))
