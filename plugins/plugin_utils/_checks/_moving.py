# SPDX-License-Identifier: GPL-3.0-or-later
"""The repairs that move a cluster and its nodes to lockstep_image_repository, and when they are safe."""

from __future__ import annotations

from dataclasses import replace

from .._fixes.diagnostic import Diagnostic, Fix, Skip
from .._fixes.pause_image import SetPauseImage
from .._fixes.pullable import blocked, proven
from .._fixes.repository import StoreRepository, VerifyRepository
from .._model.fleet import Cluster, Host
from .._policy.images import repositories

EDIT_STORED = "`kubectl -n kube-system edit configmap kubeadm-config`"


def primary_control_plane(cluster: Cluster) -> Host:
    """The host whose options count for the cluster as a whole."""
    control_planes = (host for host in cluster.hosts if host.node.role == "control_plane")
    return cluster.admin or next(control_planes, cluster.hosts[0])


def hosts_primary_first(cluster: Cluster) -> tuple[str, ...]:
    """All hosts, led by the one that edits the stored configuration."""
    first = primary_control_plane(cluster).name
    return (first, *(host.name for host in cluster.hosts if host.name != first))


def move_cluster(cluster: Cluster) -> Fix | None:
    """Only when asked for, and once every host is known to get its images from there."""
    host = cluster.admin
    repository = host.options.image_repository if host else None
    if not host or not repository or cluster.config is None or repositories.never_got(repository, cluster.target):
        return None
    return StoreRepository(repository) if all(map(proven, cluster.hosts)) else None


def move_pause_image(host: Host) -> Fix | None:
    image = host.wanted.pause_image
    if not host.options.image_repository or image is None or blocked(host, image):
        return None
    return SetPauseImage(image) if not host.node.live or host.node.images.can_get(image) else None


def until_moved(host: Host, verdict: Diagnostic | Skip) -> Diagnostic | Skip:
    """Reword a diagnostic about the repository that the cluster is about to leave, since the move resolves it."""
    repository = host.options.image_repository
    if isinstance(verdict, Skip) or repository is None:
        return verdict
    movable = host.cluster.admin is not None and not host.node.kubespray and proven(host)
    remedy = f"The upgrade pulls from there until the cluster has moved to {repository}."
    return replace(verdict, remedy=remedy, fix=VerifyRepository(repository) if movable else None)
