# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `image-repository-retired`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from .._data.facts import holds
from .._fixes.diagnostic import Diagnostic, InventoryEdit
from .._fixes.pullable import proven
from .._model.base import Setting
from .._model.fleet import Cluster, Host
from .._policy.images.needed import has_stored_images, pause_in_use
from .._policy.images.repositories import (
    SUCCESSOR,
    never_got,
    reads_stored_config,
    rebased,
    retired,
    stale_stored_repository,
    upgrade_rewrites,
)
from ._kubespray import IMAGE_REPOSITORY, MOVE_STORED
from ._moving import EDIT_STORED, hosts_primary_first, move_cluster, move_pause_image, primary_control_plane
from ._registry import Repair, Verdicts, check


@check(
    "image-repository-retired",
    severities=("blocker", "warning"),
    scope="cluster",
    repair=Repair(),
    role="image_repository",
    kubespray=IMAGE_REPOSITORY,
)
def image_repository_retired(cluster: Cluster) -> Verdicts:
    """The cluster, a node or the inventory names `gcr.io/google-containers` or `k8s.gcr.io`.

    `gcr.io/google-containers` (also spelled `google_containers`) has no release from 1.19 on, so an upgrade that pulls
    from it fails. `k8s.gcr.io` is frozen, and works only while it redirects to `registry.k8s.io`.

    Fix: with `lockstep_image_repository`, reconcile changes the stored `imageRepository` and each runtime's pause
    image. You have to edit an inventory yourself.

    Quiet: for static pod manifests once the stored configuration has moved, since the upgrade rewrites them.
    """
    yield from _of_cluster(cluster)
    for host in cluster.hosts:
        for diagnostic in (*_of_variable(host), *_of_inventory(host), *_of_runtime(host)):
            yield replace(diagnostic, hosts=(host.name,))


def _of_cluster(cluster: Cluster) -> Iterator[Diagnostic]:
    host, config, found = primary_control_plane(cluster), cluster.config, cluster.repository
    in_inventory = host.node.kubespray.repository if host.node.kubespray else None
    successor = _successor(host)
    where = f"with {EDIT_STORED}" if cluster.version else "in the file for `kubeadm init`"
    # What is stored counts beside kubespray's inventory only where its upgrade reads it.
    is_read = reads_stored_config(host) and cluster.target not in (None, cluster.version)
    follows = in_inventory and in_inventory.source and retired(in_inventory.value) and not is_read
    if found and retired(found.value) and not follows:
        remedy = f"Set imageRepository to {successor} {where}."
        if upgrade_rewrites(found.value, cluster.target) and successor == SUCCESSOR:
            remedy = f"The upgrade to {cluster.target} moves it to {SUCCESSOR}: allow the nodes to reach that."
        elif successor == SUCCESSOR and holds("kubeadm", "nests_coredns_under_k8s_gcr_io", cluster.version):
            remedy += f" While kubeadm's default is k8s.gcr.io, set dns.imageRepository to {SUCCESSOR}/coredns."
        if is_read:
            remedy = MOVE_STORED.format(old=found.value, new=successor)
        is_proven = stale_stored_repository(host) is not None and has_stored_images(host)
        feeds = in_inventory is None or (is_read and not is_proven)
        diagnostic = _diagnostic(host, "kubeadm pulls from", found, remedy, feeds_target=feeds)
        moves = successor == host.options.image_repository
        yield replace(diagnostic, fix=move_cluster(cluster) if moves else None, hosts=hosts_primary_first(cluster))
    overrides = (
        {"dns": config.dns_repository, "etcd.local": config.etcd_repository}
        if config and (is_read or not in_inventory)
        else {}
    )
    for section, override in overrides.items():
        # One that lies in the cluster's own repository moves with it.
        if override and retired(override.value) and retired(override.value) != (found and retired(found.value)):
            remedy = f"Change or remove {section}.imageRepository {where}."
            yield _diagnostic(host, f"{section}.imageRepository is", override, remedy, feeds_target=True)


def _of_variable(host: Host) -> Iterator[Diagnostic]:
    given, stored = host.options.image_repository, host.cluster.repository
    if given and retired(given) and not (stored and retired(stored.value) == retired(given)):
        yield _diagnostic(host, "lockstep_image_repository is", Setting(given), f"Use {SUCCESSOR}.", feeds_target=True)


def _of_inventory(host: Host) -> Iterator[Diagnostic]:
    kubespray = host.node.kubespray
    for found in (kubespray.repository, *kubespray.other_repositories) if kubespray else ():
        if found and found.source and (old := retired(found.value)):
            new = rebased(found.value, old, _successor(host))
            remedy = f"Remove the setting from the inventory, or change it to {new}."
            diagnostic = _diagnostic(host, "the inventory names", found, remedy, feeds_target=True)
            yield replace(diagnostic, expected=new, inventory_edit=InventoryEdit(found.source, found.value, new))


def _of_runtime(host: Host) -> Iterator[Diagnostic]:
    found, repository = pause_in_use(host), host.wanted.repository
    # While the whole cluster pulls from a retired repository, one node cannot leave it alone.
    if found and retired(found.value) and not (repository and retired(repository.value)):
        wanted = host.wanted.pause_image
        if wanted is None or retired(wanted):
            remedy, fix = f"Take the pause image from {_successor(host)}.", None
        else:
            remedy, fix = f"Set the runtime's pause image to {wanted}.", move_pause_image(host)
        diagnostic = _diagnostic(host, "the runtime's pause image is", found, remedy, feeds_target=False)
        yield replace(diagnostic, expected=wanted if wanted and not retired(wanted) else diagnostic.expected, fix=fix)


def _diagnostic(host: Host, subject: str, found: Setting, remedy: str, *, feeds_target: bool) -> Diagnostic:
    target = host.wanted.target
    # A mirror that the runtime puts in front of the old name may have the release all the same.
    mirrored = host.wanted.repository is not None and host.wanted.repository.value == found.value and proven(host)
    fails = feeds_target and never_got(found.value, target) and not mirrored
    return Diagnostic(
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
