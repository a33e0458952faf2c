# SPDX-License-Identifier: GPL-3.0-or-later
"""Whether a host can get an image, for every check and fix that depends on it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from .._base import imageref
from .._model.fleet import Host
from .._policy.images import repositories
from .._policy.images.needed import alias_sources, needed_from
from .diagnostic import ON_A_TREE, Diagnostic, Fix, Skip
from .images import AliasImage, PullImage, TagImage

COPIED = Skip("kubespray copies the images to the nodes")
CORRECT_HOSTS_FILE = "Correct that line. containerd reads the file at each pull, so it needs no restart."

_REMEDIES = {
    "missing": "Run `ansible-playbook lockstep.k8s.mirror` with this run's inventory and variables, to copy what is "
    "missing into the registry. It can also work from mirror.json in lockstep_report_dir.",
    "wrong-architecture": "Copy it into the registry again with all its architectures, as `skopeo copy --all` does.",
    "refused": "Give the runtime credentials that may pull it, or load the image on the node.",
    "untrusted": "Have the runtime trust the registry's CA, or load the image on the node.",
    "rate-limited": "Audit again later, or put a mirror in front of the registry.",
    "unreachable": "Check the node's connection to the registry (DNS, proxy, firewall), or load the image on the node.",
}
_PULL_BY_HAND = "Try `crictl pull` on the node: an image that is there needs no registry."
_NO_TAG_THERE = ("missing", "unreachable")


def blocked(host: Host, image: str) -> bool:
    """Whether a pull of the image would fail, or the repository that the host would move to with it has a blocker."""
    images, pull = host.node.images, host.node.images.pull(image)
    if images.built_for(image):
        return True
    # Where we could not follow the runtime's settings, its own pull may well work.
    if pull and pull.status != "unknown" and not images.can_get(image):
        return True
    if repositories.never_got(image, host.wanted.target) and not images.can_get(image):
        return True
    destination = repositories.moving_to(host)
    if destination is None or not repositories.lies_in(image, destination):
        return False
    return any(other.certain and images.lacks(other.name) for other in needed_from(host, host.wanted.repository))


def proven(host: Host) -> bool:
    """Whether the host certainly can get all that it needs from the wanted repository, if necessary by an alias."""
    needed = needed_from(host, host.wanted.repository)
    if not needed and host.node.role in ("control_plane", "worker"):
        return False
    return all(
        host.node.images.can_get(image.name) or (image.component == "pause" and alias_fix(host, image.name))
        for image in needed
    )


def alias_fix(host: Host, image: str) -> Fix | None:
    """With lockstep_alias_images, the repair that gives a missing pause tag to a pause image that exists."""
    images, runtime = host.node.images, host.node.runtime
    pull = images.pull(image)
    if not host.options.alias_images or runtime is None or pull is None or pull.status not in _NO_TAG_THERE:
        return None
    sources = [] if images.built_for(image) else alias_sources(host, image)
    for source in sources:
        found = images.pull(source)
        if pull.status == "missing" and found and found.works:
            return AliasImage(source, image, any_will_do=True)
    held = next(filter(images.holds, sources), None)
    return TagImage(held, image) if held and runtime.name != "cri-o" else None


def not_judged(host: Host) -> Skip | None:
    """Why this host's access to registries cannot be checked, if it cannot."""
    if not host.node.live:
        return ON_A_TREE
    if host.node.kubespray and host.node.runtime is None:
        return Skip("kubespray has not installed a runtime yet")
    return None


def unavailable(host: Host, names: Sequence[str], role: str, *, certain: bool = True) -> Diagnostic | Skip:
    """The diagnostic for images that the host may not get, all for one reason. `role` says what they are for."""
    images, listed = host.node.images, ", ".join(names)
    pull = images.pull(names[0])
    if arch := images.built_for(names[0]):
        return _foreign(host, names[0], role, arch, certain)
    if pull is None and not host.options.probe_images:
        return Skip("lockstep_probe_images is false")
    if pull is None and host.options.from_reports:
        return Skip("the saved reports do not say whether these images can be pulled")
    subject = f"{names[0]} ({role})" if len(names) == 1 else f"{len(names)} images ({role})"
    if pull is None:
        return Diagnostic(
            "unknown", f"{subject} may not be available: no registry was asked", _PULL_BY_HAND, expected=listed
        )
    sure = certain and images.lacks(names[0])
    verb = "is not on the node and cannot be pulled" if sure else "may not be available"
    caveat = "; the runtime did not say which images it holds" if images.held is None else ""
    remedy, detail = _REMEDIES.get(pull.status, _PULL_BY_HAND), pull.detail
    reference = imageref.parse(names[0])
    cause = host.node.runtime.hosts_problem(reference.host) if host.node.runtime and reference else None
    if cause:
        remedy = CORRECT_HOSTS_FILE
        detail = f"containerd {cause.message}; without it, {detail}"
    return Diagnostic(
        "blocker" if sure else "unknown",
        f"{subject} {verb}: {detail}{caveat}",
        remedy,
        found=pull.status,
        expected=listed,
        source=cause.source if cause else None,
        subject=names[0] if images.lacks(names[0]) else None,
    )


def _foreign(host: Host, image: str, role: str, arch: str, certain: bool) -> Diagnostic:
    pull = host.node.images.pull(image)
    remove = "Remove it from the node with `crictl rmi`"
    if pull and pull.works:
        remedy = f"{remove}: the registry has the right one, which is not pulled while this one is there."
    else:
        remedy = f"{remove}, and load the right one or copy all architectures into the registry."
    return Diagnostic(
        "blocker" if certain and host.node.images.lacks(image) else "unknown",
        f"{image} ({role}) is on the node, but says that it is built for {arch}",
        remedy,
        found=arch,
        expected=image,
        subject=image,
    )


def prefetch(host: Host, image: str) -> Iterator[Diagnostic]:
    """Offer to pull the image before the next step, so that a registry outage cannot fail that step."""
    images = host.node.images
    if images.can_get(image) and not images.holds(image):
        summary = f"{image} is not on the node yet"
        yield Diagnostic("info", summary, "Pull it.", expected=image, fix=PullImage(image), opt_in=True)
