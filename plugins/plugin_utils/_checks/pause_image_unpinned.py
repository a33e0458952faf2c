# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `pause-image-unpinned`."""

from __future__ import annotations

from .._base.imageref import same_image
from .._data import kubeadm as releases
from .._data.facts import first_releases, holds
from .._fixes.diagnostic import ON_A_TREE, Diagnostic
from .._fixes.images import PinImage
from .._model.fleet import Host
from .._model.runtime import Runtime
from .._policy.images import pinning
from .._policy.images.needed import pause_in_use
from ._kubespray import PAUSE_VARIABLES, WithKubespray, reinstalls
from ._needs import INSTALLED_RUNTIME, KUBELET_SETTINGS
from ._registry import Repair, Verdicts, check

_FLAG = "pod-infra-container-image"


@check(
    "pause-image-unpinned",
    severities=("warning",),
    partly_needs=(INSTALLED_RUNTIME, KUBELET_SETTINGS),
    repair=Repair(),
    role="pause_image",
    kubespray=WithKubespray(PAUSE_VARIABLES, reinstalls, outlined=True),
)
def pause_image_unpinned(host: Host) -> Verdicts:
    """The kubelet's image garbage collection may delete the pause image in use.

    The kubelet does not count a sandbox as a use of its image, so under disk pressure that image is deleted first. The
    node stays Ready, and starts no pod for as long as it cannot pull the image again.

    Fix: reconcile pins the image on containerd 1.6.22, 1.7.3 and later. An older runtime needs an upgrade.

    Quiet: the runtime reports the image as pinned; or the kubelet is older than 1.29, also at the target, and has
    `--pod-infra-container-image`, whose value `pause-image-mismatch` judges.
    """
    runtime, in_use, images = host.node.runtime, pause_in_use(host), host.node.images
    version = host.kubelet_version
    if runtime is None or in_use is None or version is None or runtime.endpoint is None:
        return  # under dockershim the flag both chooses the image and protects it
    version = max(version, host.wanted.target or version)
    flag_counts = not holds("kubelet", "pause_flag_does_nothing", version)
    if flag_counts and _left_to_flag(host, in_use.value):
        return
    honoured = holds("kubelet", "honours_pinned_images", version)
    if honoured and images.pins(in_use.value):
        return
    can_pin = honoured and pinning.pins(runtime) is not False
    if can_pin and not images.holds(in_use.value):  # the runtime pins it when it pulls it
        yield from () if host.node.live else (ON_A_TREE,)
        return
    remedy = _remedy(runtime, in_use.value, can_pin) if honoured else ""
    if flag_counts and not can_pin:
        remedy = f"{remedy} Or start the kubelet with" if remedy else "Start the kubelet with"
        remedy += f" --{_FLAG}={in_use.value}."
    yield Diagnostic(
        "warning",
        f"image garbage collection may delete {in_use.value}, which every pod needs",
        remedy,
        found=in_use.value,
        source=in_use.source,
        fix=PinImage(in_use.value) if can_pin and pinning.takes_pin_label(runtime) else None,
    )


def _left_to_flag(host: Host, image: str) -> bool:
    """Whether the flag, or its default, protects the image, or else another check has the flag's fault to report."""
    kubelet, version = host.node.kubelet, host.kubelet_version
    if kubelet is None or version is None or kubelet.flag(_FLAG) or KUBELET_SETTINGS.is_missing(host):
        return True
    if not host.node.kubeadm.joined and host.node.role != "etcd":
        return True  # `init` and `join` write the flag
    release = releases.release(version)
    return release is not None and same_image(image, f"{release.default_repository}/pause:{release.pause}")


def _remedy(runtime: Runtime, image: str, can_pin: bool) -> str:
    if runtime.name == "docker":
        return "Upgrade cri-dockerd to 0.3.10 or later, which reports its pause image as pinned."
    if not can_pin:
        firsts = " or ".join(map(str, first_releases(runtime.name, "pins_pause_image")))
        return f"Upgrade {runtime.name} to {firsts} or later, which pins it."
    if runtime.name == "cri-o":
        return "Add the image, by its full name, to pinned_images in CRI-O's configuration, and reload CRI-O."
    return f"Run `ctr -n k8s.io images label {image} io.cri-containerd.pinned=pinned`."
