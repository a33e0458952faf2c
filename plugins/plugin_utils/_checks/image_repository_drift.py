# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `image-repository-drift`."""

from __future__ import annotations

from collections.abc import Iterator

from .._base.imageref import same_repository
from .._fixes.diagnostic import Diagnostic
from .._model.base import Setting
from .._model.fleet import Cluster, Host
from .._policy.images.needed import has_stored_images, pause_in_use
from .._policy.images.repositories import SUCCESSOR, lies_in, retired, stale_stored_repository
from ._kubespray import IMAGE_REPOSITORY, MOVE_STORED, set_variable
from ._moving import EDIT_STORED, hosts_primary_first, move_cluster, move_pause_image, primary_control_plane
from ._registry import Repair, Verdicts, check


@check(
    "image-repository-drift",
    severities=("blocker", "warning"),
    scope="cluster",
    repair=Repair(),
    role="image_repository",
    kubespray=IMAGE_REPOSITORY,
)
def image_repository_drift(cluster: Cluster) -> Verdicts:
    """The cluster's configuration, a node or the inventory names an image repository other than the wanted one.

    An upgrade pulls from the repository that kubeadm has stored, or that kubespray's inventory names, and each runtime
    pulls its pause image from its own. Whatever still names the old registry fails once that is gone. From
    kubespray 2.26 the upgrade pulls from the stored repository too, which is a blocker unless the images are found
    there.

    Fix: with `lockstep_image_repository`, and once every host can get its images from there, reconcile changes the
    stored `imageRepository` and each runtime's pause image. Running pods move with the next upgrade.

    Quiet: for static pod manifests, which the upgrade rewrites; a retired repository, which `image-repository-retired`
    reports; a node's pause image, unless `lockstep_image_repository` is given and `lockstep_pause_image` is not.
    """
    yield from _of_cluster(cluster)
    for host in cluster.hosts:
        if wanted := host.options.image_repository:
            yield from _of_inventory(host, wanted)
            yield from _of_runtime(host, wanted)


def _of_cluster(cluster: Cluster) -> Iterator[Diagnostic]:
    host = primary_control_plane(cluster)
    found, wanted = cluster.repository, host.wanted.repository
    if found is None or wanted is None or retired(found.value) or same_repository(found.value, wanted.value):
        return
    if wanted.source and retired(wanted.value):
        return  # the inventory is at fault, not the cluster
    # kubespray's upgrade pulls from the stored repository once more.
    fails = stale_stored_repository(host) is not None and not has_stored_images(host)
    if fails:
        remedy = MOVE_STORED.format(old=found.value, new=wanted.value)
    elif cluster.version is None:
        remedy = f"Set imageRepository to {wanted.value} in the file for `kubeadm init`."
    elif host.options.image_repository:
        remedy = f"Fill {wanted.value} with the playbook mirror, then set imageRepository with {EDIT_STORED}."
    else:
        remedy = "The next kubespray run moves the cluster there. If you do not intend that, correct the inventory."
    yield Diagnostic(
        "blocker" if fails else "warning",
        f"kubeadm pulls from {found.value}, not from {wanted.value}"
        + (f", and the images of {cluster.target} were not found there" if fails else ""),
        remedy,
        found=found.value,
        expected=wanted.value,
        source=found.source,
        fix=move_cluster(cluster),
        hosts=hosts_primary_first(cluster),
    )


def _of_inventory(host: Host, wanted: str) -> Iterator[Diagnostic]:
    kubespray = host.node.kubespray
    if kubespray is None or (kubespray.repository is None and host.node.role == "etcd"):
        return
    found = kubespray.repository or Setting(SUCCESSOR)
    if not (found.source and retired(found.value)) and not same_repository(found.value, wanted):
        yield Diagnostic(
            "warning",
            f"kubespray would pull from {found.value}, not from {wanted}",
            f"Name {wanted} in the inventory, or the next kubespray run moves the cluster back.",
            found=found.value,
            expected=wanted,
            source=found.source,
            hosts=(host.name,),
            inventory_edit=set_variable(kubespray, "kube_image_repo", wanted),
        )


def _of_runtime(host: Host, wanted: str) -> Iterator[Diagnostic]:
    found = pause_in_use(host)
    if found and not host.options.pause_image and not retired(found.value) and not lies_in(found.value, wanted):
        yield Diagnostic(
            "warning",
            f"the runtime's pause image does not come from {wanted}",
            f"Set the runtime's pause image to {host.wanted.pause_image or f'one in {wanted}'}.",
            found=found.value,
            expected=host.wanted.pause_image or wanted,
            source=found.source,
            fix=move_pause_image(host),
            hosts=(host.name,),
        )
