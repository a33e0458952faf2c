# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `image-unavailable`."""

from __future__ import annotations

from collections.abc import Iterator

from .._data.load import HOW_TO_ADD
from .._fixes.diagnostic import Diagnostic, Skip
from .._fixes.pullable import COPIED, not_judged, prefetch, unavailable
from .._model.fleet import Host
from .._policy.images.needed import Image, has_next_step, needed_from, release_for, repositories_to_ask
from .._policy.images.repositories import never_got
from ._kubespray import WithKubespray
from ._moving import until_moved
from ._needs import INSTALLED_RUNTIME
from ._registry import Repair, Verdicts, check


@check(
    "image-unavailable",
    severities=("blocker", "info", "unknown"),
    partly_needs=(INSTALLED_RUNTIME,),
    repair=Repair(),
    later_steps=True,
    role="image_repository",
    kubespray=WithKubespray("kube_image_repo"),
)
def image_unavailable(host: Host) -> Verdicts:
    """A node lacks an image that the target needs, and cannot pull it for the node's architecture.

    kubeadm stops when a control-plane host cannot pull an image. A worker that cannot pull kube-proxy or CoreDNS goes
    unnoticed until those pods are replaced. If the registry refuses, hangs or is not trusted, the result is *unknown*.
    It is also unknown if the image on the node states another architecture and the registry does not show whether that
    is true.

    Fix: run the playbook `mirror`, which copies the missing images of every step into the registry. They are one
    finding, with any pause image that is missing too. If `lockstep_fix` names this check, reconcile pulls the target's
    images before the upgrade.

    Quiet: without a target, a host to join or a repository to move to; for etcd when it is external; for CoreDNS and
    kube-proxy when they are disabled. The pause image has its own check.
    """
    if host.node.role == "etcd" or not has_next_step(host):
        return
    if skip := not_judged(host):
        yield skip
    elif host.node.kubespray and host.node.kubespray.images_copied:
        yield COPIED
    elif host.wanted.version and release_for(host) is None:
        summary = f"the images of Kubernetes {host.wanted.version.short} are not known"
        yield Diagnostic(
            "unknown", summary, f"Install that release's kubeadm on one control-plane host, or {HOW_TO_ADD}."
        )
    elif host.node.runtime and host.node.runtime.usable:
        for index, repository in enumerate(repositories_to_ask(host)):
            needed = [image for image in needed_from(host, repository) if image.component != "pause"]
            if index == 0:
                yield from _lacking(host, needed)
                yield from _prefetch_and_assumptions(host, needed)
            else:
                yield from (until_moved(host, verdict) for verdict in _lacking(host, needed))


def _lacking(host: Host, needed: list[Image]) -> Iterator[Diagnostic | Skip]:
    """Each missing image is a diagnostic of its own. A registry that does not answer gives one for all."""
    images, role = host.node.images, f"for Kubernetes {host.wanted.version}"
    unverified: dict[str, list[str]] = {}
    for image in needed:
        pull = images.pull(image.name)
        if images.can_get(image.name) or never_got(image.name, host.wanted.target):
            continue
        if images.lacks(image.name) or images.built_for(image.name):
            purpose = role if image.certain else f"probably {role}"
            yield unavailable(host, [image.name], purpose, certain=image.certain)
        else:
            unverified.setdefault(pull.detail if pull else "", []).append(image.name)
    yield from (unavailable(host, names, role) for names in unverified.values())


def _prefetch_and_assumptions(host: Host, needed: list[Image]) -> Iterator[Diagnostic]:
    release, version = release_for(host), host.wanted.version
    if host.wanted.target or not host.node.kubeadm.joined:
        yield from (diagnostic for image in needed if image.certain for diagnostic in prefetch(host, image.name))
    assumed = [image.name for image in needed if not image.certain and host.node.images.can_get(image.name)]
    # The public registry has every tag, so there a wrong guess does no harm.
    if release and any(not name.startswith(f"{release.default_repository}/") for name in assumed):
        yield Diagnostic(
            "info",
            f"the CoreDNS and etcd tags of {version} are assumed",
            f"Compare them with `kubeadm config images list` of kubeadm {version}.",
            expected=", ".join(assumed),
        )
