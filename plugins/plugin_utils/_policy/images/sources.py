# SPDX-License-Identifier: GPL-3.0-or-later
"""What a mirror must hold for a fleet's routes: where each image comes from and goes, and each step's packages."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace

from ....module_utils._packaging._dpkg import is_release
from ..._base import imageref
from ..._base.errors import present
from ..._base.shapes import Json
from ..._base.text import host_list
from ..._model.fleet import Cluster, Host
from .needed import Image, listed, pause_in_use, release_for
from .repositories import SUCCESSOR, UPSTREAM, moving_to, past_abandoned

FORMAT = 1


@dataclass(frozen=True)
class MirroredImage:
    source: str  # upstream's name
    destination: str  # the name by which the cluster pulls it
    repository: str  # the cluster's
    path: str | None  # its place in any other repository; None if it would not move with the cluster


def cluster_images(cluster: Cluster) -> list[str]:
    """The images that every step ahead needs, or today's cluster if there is none."""
    return list(dict.fromkeys(image.name for host in _at_every_step(cluster) for image in _needed(host)))


def mirror_list(clusters: Sequence[Cluster]) -> Json:
    """The content of mirror.json."""
    hosts = [host for cluster in clusters for host in _at_every_step(cluster)]
    wanted = {
        (image, _repository(host), host.node.kubespray is not None)
        for host in hosts
        for image in (*_needed(host), *_in_use(host))
        if imageref.parse(image.name)
    }
    images = sorted({_mirrored(*each) for each in wanted}, key=lambda image: (image.destination, str(image)))
    steps = [step for cluster in clusters for step in cluster.at_steps or [cluster] if step.target]
    return {
        "format": FORMAT,
        "images": [asdict(image) for image in images],
        "steps": [{"cluster": step.name, "version": str(step.target), "packages": _packages(step)} for step in steps],
        "notes": list(dict.fromkeys(note for cluster in clusters for note in _gaps(cluster))),
    }


def _at_every_step(cluster: Cluster) -> list[Host]:
    return [host for step in cluster.at_steps or [cluster] for host in step.hosts if host.node.role]


def _repository(host: Host) -> str:
    wanted = host.wanted.repository
    return past_abandoned(wanted.value.rstrip("/"), host.wanted.version) if wanted else SUCCESSOR


def _needed(host: Host) -> Iterator[Image]:
    repository, pause = host.wanted.repository, host.wanted.pause_image
    if repository and (host.node.role != "etcd" or host.node.kubespray):
        yield from listed(host, _repository(host))
    if pause:
        yield Image("pause", past_abandoned(pause, host.wanted.version))


def _in_use(host: Host) -> Iterator[Image]:
    """Until its runtime is repaired, a node needs the pause image that it has today."""
    in_use = pause_in_use(host)
    if in_use and imageref.parse(in_use.value):
        moved = f"{_repository(host)}/{in_use.value.rpartition('/')[2]}"
        yield Image("pause", moved if moving_to(host) else in_use.value)


def _mirrored(image: Image, repository: str, kubespray: bool) -> MirroredImage:
    reference = present(imageref.parse(image.name))
    name = reference.path.rpartition("/")[2]
    name = name if name.startswith(image.component) else image.component
    # Upstream has CoreDNS in a directory since its tags begin with v. An etcd tag with a v is etcd's own build.
    elsewhere = {"coredns": (SUCCESSOR, "coredns/coredns"), "etcd": ("quay.io", "coreos/etcd")}
    has_v = (reference.tag or "").startswith("v")
    host, upstream_path = elsewhere[name] if has_v and name in elsewhere else (SUCCESSOR, name)
    path = image.name.removeprefix(f"{repository}/") if image.name.startswith(f"{repository}/") else None
    if path and repository in UPSTREAM and not kubespray:
        path = path.removeprefix("coredns/")  # kubeadm keeps that directory only in its default repository
    return MirroredImage(str(replace(reference, host=host, path=upstream_path)), image.name, repository, path)


def _packages(step: Cluster) -> list[Json]:
    """`versions` are the step's builds that the package source offers today."""
    found, target = [], present(step.target)
    for host in step.hosts:
        packages = host.node.packages
        if packages is None:
            continue
        offer, arch = packages.offers.get(target.short), host.node.machine.arch if host.node.machine else None
        for name in sorted(packages.installed):
            versions = [one for one in offer.versions.get(name, []) if is_release(one, str(target))] if offer else []
            entry = {"name": name, "manager": packages.manager, "architecture": arch, "versions": versions}
            entry["source"] = offer.url if offer else None
            if entry not in found:
                found.append(entry)
    return found


def _gaps(cluster: Cluster) -> Iterator[str]:
    if unread := [host.name for host in cluster.hosts if host.node.unreachable]:
        yield f"What {host_list(unread)} may need is not listed: the audit could not read it."
    for step in cluster.steps_ahead:
        if not step.is_exact:
            yield f"No package source showed a patch release of {step}, so {step.version} is assumed."
    for host in _at_every_step(cluster):
        kubespray, version = host.node.kubespray, host.wanted.version
        if host.node.role == "etcd" or host.node.unreachable:
            continue
        if release_for(host) is None:
            yield f"The images of {version or f'the version of {cluster.name}'} are not known, and are not listed."
        elif kubespray and (kubespray.images is None or not kubespray.installs(version)):
            yield f"CoreDNS and etcd for {version} are not listed: they need the kubespray checkout that installs it."
