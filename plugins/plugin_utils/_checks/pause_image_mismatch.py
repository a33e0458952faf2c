# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `pause-image-mismatch`."""

from __future__ import annotations

from collections.abc import Iterator

from .._base import imageref
from .._base import version as _version
from .._base.imageref import same_image
from .._base.secrets import mask
from .._data.kubespray import pause_tags
from .._data.load import HOW_TO_ADD
from .._fixes.diagnostic import ON_A_TREE, Diagnostic, Skip
from .._fixes.pause_image import SetPauseImage, gc_protection_flag
from .._fixes.pullable import blocked
from .._model.base import Setting
from .._model.fleet import Host
from .._model.kubespray import Kubespray
from .._model.runtime import Runtime
from .._policy.images.pause import is_older, named_pause_image, wanted_pause_image
from .._policy.images.repositories import UPSTREAM, past_abandoned
from ._kubespray import PAUSE_VARIABLES, WithKubespray, reinstalls, sets_wanted_images
from ._needs import DOCKERSHIM_SETTINGS, TARGET_RUNTIME
from ._registry import Repair, Verdicts, check
from ._runtime import named, not_known, target_runtime

_FLAG = "--pod-infra-container-image"


def _kubespray_sets_it(host: Host, kubespray: Kubespray, diagnostic: Diagnostic) -> bool:
    return sets_wanted_images(host, kubespray) and reinstalls(host, kubespray, diagnostic)


def _is_kubesprays_tag(host: Host, kubespray: Kubespray, diagnostic: Diagnostic) -> bool:
    found, wanted = imageref.parse(diagnostic.found), imageref.parse(host.wanted.pause_image)
    if host.options.pause_image or (kubespray.pause_image and kubespray.pause_image.source) or not (found and wanted):
        return False
    version = host.cluster.version or _version.parse(kubespray.version.value if kubespray.version else None)
    return found.name == wanted.name and found.tag in pause_tags(version)


@check(
    "pause-image-mismatch",
    severities=("warning", "info", "unknown"),
    needs=(TARGET_RUNTIME, DOCKERSHIM_SETTINGS),
    repair=Repair(),
    role="pause_image",
    kubespray=WithKubespray(
        PAUSE_VARIABLES, _kubespray_sets_it, is_default=_is_kubesprays_tag, rendered=False, outlined=True
    ),
)
def pause_image_mismatch(host: Host) -> Verdicts:
    """The runtime's pause image, or the kubelet's flag for it, is not the wanted one.

    Every pod starts from the runtime's pause image, but kubeadm pulls its own, and a mirror often holds only that one.
    If garbage collection deletes the runtime's image and the node cannot pull it again, no pod starts there.

    Fix: reconcile pulls the image, sets it where it takes effect, and restarts containerd or reloads CRI-O. Running
    pods keep running. Nothing is changed while the image cannot be pulled. An image with a digest, or from a repository
    that is neither the cluster's nor Kubernetes' own, was chosen by hand: it stays unless `lockstep_pause_image` or
    `lockstep_image_repository` asks for another, and is only info unless its tag is older than kubeadm's.

    Quiet: the names differ only in spelling, or by a digest after the same tag; the tag is newer than kubeadm's, and
    there is no target. From 1.29 the kubelet's `--pod-infra-container-image` does nothing, and is not compared.
    """
    runtime = target_runtime(host)
    # This is worked out again, because an earlier repair, such as enabling CRI, may have revealed the image in use.
    wanted = wanted_pause_image(host.node, host.options, host.wanted.target, host.wanted.kubeadm_pause_image)
    if runtime is None:
        return
    used = runtime.sandbox_image
    if runtime.dockershim and not host.node.kubeadm.joined and host.node.role != "etcd" and not (used and used.source):
        return  # `init` and `join` write the flag
    if wanted is None:
        yield _nothing_wanted(host)
        return
    fix = None if blocked(host, wanted) else SetPauseImage(wanted)
    if fix is None and used and not same_image(used.value, wanted):
        wanted = past_abandoned(wanted, host.wanted.target)  # image-repository-retired asks for that move
    if used is None:
        yield not_known(host, *_chooser(host, runtime), "the default pause image")
    elif not same_image(used.value, wanted):
        found = mask(used.value)
        shown = (found or "an empty pause image") if used.source else f"its built-in {found}"
        summary = f"{named(host, runtime)} starts pods with {shown}, not {wanted}"
        yield Diagnostic("warning", summary, _remedy(runtime, wanted), found, wanted, used.source, fix)
    elif not named_pause_image(host.node, host.options, host.wanted.target):
        yield from _kept(host, runtime, used)
    flag = None if runtime.dockershim else gc_protection_flag(host)
    if flag and not same_image(flag.value, wanted):
        summary = f"the kubelet's {_FLAG} protects {flag.value} from garbage collection, not {wanted}"
        yield Diagnostic(
            "warning", summary, f"Set it to {wanted}, and restart the kubelet.", flag.value, wanted, flag.source, fix
        )


def _kept(host: Host, runtime: Runtime, used: Setting) -> Iterator[Diagnostic]:
    """How an image that no repair replaces differs from kubeadm's."""
    expected = host.wanted.kubeadm_pause_image
    image, kubeadms = imageref.parse(used.value), imageref.parse(expected)
    if image is None or kubeadms is None or (image.name == kubeadms.name and not is_older(image, kubeadms)):
        return
    past_the_mirror = image.repository in UPSTREAM and kubeadms.repository not in UPSTREAM
    yield Diagnostic(
        "warning" if is_older(image, kubeadms) or past_the_mirror else "info",
        f"{named(host, runtime)} starts pods with {used.value}, and kubeadm pulls {expected}",
        "Keep both available to the node. To have reconcile set another image, name it in lockstep_pause_image.",
        used.value,
        expected,
        used.source,
    )


def _nothing_wanted(host: Host) -> Diagnostic | Skip:
    if version := host.wanted.version:
        return Diagnostic(
            "unknown",
            f"the pause image of kubeadm {version.short} is not known",
            f"Set lockstep_pause_image, or {HOW_TO_ADD}.",
        )
    if not host.node.live:
        return ON_A_TREE
    if host.cluster.left_out:
        return Skip("the hosts that would show the cluster's version were left out")
    summary = "the wanted pause image depends on the cluster's version, which could not be determined"
    return Diagnostic("unknown", summary, "Set lockstep_target_version or lockstep_pause_image.")


def _chooser(host: Host, runtime: Runtime) -> tuple[str, str | None]:
    """The program that supplies the default pause image, with its version."""
    if runtime.dockershim:
        return "kubelet", host.node.kubelet.version if host.node.kubelet else None
    return ("cri-dockerd", runtime.shim_version) if runtime.name == "docker" else (runtime.name, runtime.version)


def _remedy(runtime: Runtime, wanted: str) -> str:
    steps = {
        "containerd": "set it as sandbox_image (config version 2) or pinned_images.sandbox (3), and restart containerd",
        "CRI-O": "set it as pause_image in [crio.image], and reload CRI-O",
        "cri-dockerd": f"give it to cri-dockerd as {_FLAG}, and restart cri-dockerd",
        "dockershim": f"give it to the kubelet as {_FLAG}, and restart the kubelet",
    }
    flagged = runtime.name == "cri-o" and runtime.pause_overridden
    return (
        f"Pull {wanted}, {'set it in that flag or variable, and restart CRI-O' if flagged else steps[runtime.title]}."
    )
