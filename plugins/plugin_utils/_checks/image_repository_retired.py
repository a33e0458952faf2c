# SPDX-License-Identifier: GPL-3.0-or-later
"""Check for the repositories that Kubernetes has left."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from .._fixes.issue import InventoryEdit, Issue
from .._fixes.pullable import proven
from .._model.base import Setting
from .._model.fleet import Cluster, Host
from .._policy.images.repositories import SUCCESSOR, never_got, rebased, retired, upgrade_rewrites
from .._policy.images.wanted import pause_in_use
from ._moving import EDIT_STORED, members, move_cluster, move_pause_image, spokesman
from ._registry import check


@check("image-repository-retired", severity="blocker, warning", scope="cluster", role="image_repository")
def image_repository_retired(cluster: Cluster) -> Iterator[Issue]:
    """The cluster, a node or the inventory names `gcr.io/google-containers` or `k8s.gcr.io`.

    `gcr.io/google-containers` (also spelled `google_containers`) has no release from 1.19 on, so an upgrade that pulls
    from it fails. `k8s.gcr.io` is frozen, and works only while it redirects to `registry.k8s.io`.

    Fix: with `lockstep_image_repository`, reconcile changes the stored `imageRepository` and each runtime's pause
    image. An inventory is yours to edit.

    Quiet: static pod manifests once the stored configuration has moved, since the upgrade rewrites them.
    """
    yield from _of_cluster(cluster)
    for host in cluster.hosts:
        for issue in (*_of_variable(host), *_of_inventory(host), *_of_runtime(host)):
            yield replace(issue, hosts=(host.name,))


def _of_cluster(cluster: Cluster) -> Iterator[Issue]:
    host, config, found = spokesman(cluster), cluster.config, cluster.repository
    sprayed = host.node.kubespray.repository if host.node.kubespray else None
    successor = _successor(host)
    where = f"with {EDIT_STORED}" if cluster.version else "in the file for `kubeadm init`"
    if found and retired(found.value) and not (sprayed and sprayed.source and retired(sprayed.value)):
        remedy = f"Set imageRepository to {successor} {where}."
        if upgrade_rewrites(found.value, cluster.target) and successor == SUCCESSOR:
            remedy = f"The upgrade to {cluster.target} moves it to {SUCCESSOR}: allow the nodes to reach that."
        elif successor == SUCCESSOR and cluster.version and (1, 21) <= cluster.version.series < (1, 25):
            remedy += f" While kubeadm's default is k8s.gcr.io, set dns.imageRepository to {SUCCESSOR}/coredns."
        issue = _issue(host, "kubeadm pulls from", found, remedy, feeds_target=sprayed is None)
        moves = successor == host.options.image_repository
        yield replace(issue, fix=move_cluster(cluster) if moves else None, hosts=members(cluster))
    overrides = {"dns": config.dns_repository, "etcd.local": config.etcd_repository} if config and not sprayed else {}
    for section, override in overrides.items():
        # One that lies in the cluster's own repository moves with it.
        if override and retired(override.value) and retired(override.value) != (found and retired(found.value)):
            remedy = f"Change or remove {section}.imageRepository {where}."
            yield _issue(host, f"{section}.imageRepository is", override, remedy, feeds_target=True)


def _of_variable(host: Host) -> Iterator[Issue]:
    given, stored = host.options.image_repository, host.cluster.repository
    if given and retired(given) and not (stored and retired(stored.value) == retired(given)):
        yield _issue(host, "lockstep_image_repository is", Setting(given), f"Use {SUCCESSOR}.", feeds_target=True)


def _of_inventory(host: Host) -> Iterator[Issue]:
    kubespray = host.node.kubespray
    for found in (kubespray.repository, *kubespray.other_repositories) if kubespray else ():
        if found and found.source and (old := retired(found.value)):
            new = rebased(found.value, old, _successor(host))
            remedy = f"Remove the setting from the inventory, or change it to {new}."
            issue = _issue(host, "the inventory names", found, remedy, feeds_target=True)
            yield replace(issue, expected=new, inventory_edit=InventoryEdit(found.source, found.value, new))


def _of_runtime(host: Host) -> Iterator[Issue]:
    found, repository = pause_in_use(host), host.wanted.repository
    # While the whole cluster pulls from a retired repository, one node cannot leave it alone.
    if found and retired(found.value) and not (repository and retired(repository.value)):
        wanted = host.wanted.pause_image
        if wanted is None or retired(wanted):
            remedy, fix = f"Take the pause image from {_successor(host)}.", None
        else:
            remedy, fix = f"Set the runtime's pause image to {wanted}.", move_pause_image(host)
        issue = _issue(host, "the runtime's pause image is", found, remedy, feeds_target=False)
        yield replace(issue, expected=wanted if wanted and not retired(wanted) else issue.expected, fix=fix)


def _issue(host: Host, subject: str, found: Setting, remedy: str, *, feeds_target: bool) -> Issue:
    target = host.wanted.target
    # A mirror that the runtime puts in front of the old name may have the release all the same.
    mirrored = host.wanted.repository is not None and host.wanted.repository.value == found.value and proven(host)
    fails = feeds_target and never_got(found.value, target) and not mirrored
    return Issue(
        "blocker" if fails else "warning",
        f"{subject} {found.value}, " + (f"which has no images of {target}" if fails else "which is retired"),
        remedy,
        found=found.value,
        expected=_successor(host),
        source=found.source,
    )


def _successor(host: Host) -> str:
    wanted = host.wanted.repository
    return wanted.value if wanted and not retired(wanted.value) else SUCCESSOR
