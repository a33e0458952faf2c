# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `disk-space`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ...module_utils._disk import MIB, SPARE, SPARE_BESIDE_ETCD, amount
from .._fixes.diagnostic import ON_A_TREE, Diagnostic, Skip
from .._model.base import Source
from .._model.disk import Disks, Space
from .._model.fleet import Host
from .._model.kubelet import Kubelet
from .._policy import etcd_snapshot
from .._policy.images.needed import needed_from
from .._policy.kubeadm_step import steps
from .._policy.packages.supply import need_for_target
from ._api import some
from ._registry import Verdicts, check

# Typical of Kubernetes' own builds. A runtime keeps an image both packed and unpacked.
_IMAGE = 130 * MIB
_PACKAGE = 20 * MIB
_BINARY = 100 * MIB
_SNAPSHOT = "the snapshot of etcd"

_DEFAULT_EVICTION = {"nodefs.available": "10%", "imagefs.available": "15%"}
_QUANTITY = re.compile(r"(\d+(?:\.\d*)?(?:[eE]\d{1,2})?)(%|[kMGT]|[KMGT]i)?")


@dataclass(frozen=True)
class _Write:
    what: str
    space: Space
    size: int


@check("disk-space", severities=("blocker", "warning", "unknown"))
def disk_space(host: Host) -> Verdicts:
    """What the upgrade will write does not fit on a host's disk with room to spare, or etcd's disk is nearly full.

    kubeadm copies all of etcd's data to `/etc/kubernetes/tmp` at each upgrade, and keeps the copy. Before that,
    `kubeadm_upgrade` saves a snapshot. If those fill the disk, etcd dies at its next write. Below its eviction
    threshold, the kubelet evicts pods and deletes images.

    Fix: free or add space. Delete the `kubeadm-backup-*` directories of earlier upgrades once you no longer need them.
    `lockstep_etcd_snapshot_dir` moves the snapshot to another disk.

    Quiet: for etcd's copy, when etcd is external or kubeadm is told not to upgrade it; for packages and images
    that the host has already. The sizes of packages and images are estimates.
    """
    disks = host.node.disks
    if disks is None:
        if host.wanted.target:
            yield Skip("the saved report does not have the free disk space") if host.node.live else ON_A_TREE
        return
    writes = list(_writes(host, disks))
    spaces = [*(write.space for write in writes), *([disks.etcd] if disks.etcd else [])]
    for space in dict.fromkeys(space for space in spaces if space.error):
        summary = f"the free space in {space.directory} is not known"
        yield Diagnostic("unknown", summary, "Look at it with `df`.", space.error, source=Source(space.directory))
    for device in dict.fromkeys(space.device for space in spaces if space.size):
        here = [write for write in writes if _is_on(write.space, device)]
        yield from _shortage(host, disks, next(space for space in spaces if _is_on(space, device)), here)


def _writes(host: Host, disks: Disks) -> Iterator[_Write]:
    target = host.wanted.target
    if target is None:
        return
    if disks.etcd_size and disks.kubeadm_tmp and copies_etcd(host):
        yield _Write("kubeadm's copy of etcd's data", disks.kubeadm_tmp, disks.etcd_size)
    if disks.snapshots and etcd_snapshot.is_due(host):
        yield _Write(_SNAPSHOT, disks.snapshots, etcd_snapshot.size(host))
    if need := need_for_target(host):
        packed = len(need.names) * _PACKAGE
        # The old binary stays until the new one is complete. The old packages are kept for a rollback.
        for space, size in ((disks.package_cache, packed), (disks.programs, _BINARY), (disks.backups, packed)):
            yield from [_Write("packages", space, size)] if space else []
    needed = [image for image in needed_from(host, host.wanted.repository) if image.component != "pause"]
    absent = [image for image in needed if not host.node.images.holds(image.name)]
    if absent and disks.images:
        yield _Write("images", disks.images, len(absent) * _IMAGE)


def copies_etcd(host: Host) -> bool:
    """kubeadm copies the data first, and only then checks whether etcd's version changes."""
    running = host.cluster.api_servers.get(host.name)
    return running not in (None, host.wanted.target) and any("etcd" not in one.leaves for one in steps(host).values())


def reserve_on(host: Host, disks: Disks, space: Space, *, written: bool = True) -> tuple[str, int]:
    """Why space must stay free on a file system, and how much."""
    reserves = {"to spare": SPARE}
    if _is_on(disks.etcd, space.device):
        reserves["to spare for etcd"] = SPARE_BESIDE_ETCD
    for signal, watched in (("nodefs.available", disks.kubelet), ("imagefs.available", disks.images)):
        if written and host.node.kubelet and _is_on(watched, space.device):
            threshold = _eviction_threshold(host.node.kubelet, signal, space.size)
            reserves[f"for the kubelet's eviction threshold {signal}"] = threshold
    return max(reserves.items(), key=lambda item: item[1])


def _shortage(host: Host, disks: Disks, space: Space, writes: list[_Write]) -> Iterator[Diagnostic]:
    why, reserve = reserve_on(host, disks, space, written=bool(writes))
    needed = sum(write.size for write in writes) + reserve
    if needed <= space.free:
        return
    sizes = {write.what: sum(one.size for one in writes if one.what == write.what) for write in writes}
    parts = [*(f"{amount(size)} for {what}" for what, size in sizes.items()), f"{amount(reserve)} {why}"]
    remedy = "Free or add space on that file system."
    if disks.kubeadm_backups and _is_on(disks.kubeadm_tmp, space.device):
        old = [f"{path} ({amount(size)})" for path, size in disks.kubeadm_backups.items()]
        remedy += f" Earlier upgrades left {some(old)}: delete those that you no longer need."
    if _SNAPSHOT in sizes:
        remedy += " lockstep_etcd_snapshot_dir moves the snapshot."
    yield Diagnostic(
        "blocker" if writes else "warning",
        f"{space.directory} has no room for {' and '.join(sizes)}" if writes else "etcd's disk is nearly full",
        remedy,
        found=f"{amount(space.free)} free",
        expected=f"{amount(needed)}: {', '.join(parts)}",
        source=Source(space.directory),
    )


def _is_on(space: Space | None, device: int) -> bool:
    return space is not None and space.size > 0 and space.device == device


def _eviction_threshold(kubelet: Kubelet, signal: str, size: int) -> int:
    """Setting one hard threshold turns off the defaults of the others."""
    hard, soft = (_thresholds(kubelet, kind) for kind in ("hard", "soft"))
    if hard is None or kubelet.config.get("mergeDefaultEvictionSettings") is True:
        hard = {**_DEFAULT_EVICTION, **(hard or {})}
    return max(_bytes(str(thresholds.get(signal, "")), size) for thresholds in (hard, soft or {}))


def _thresholds(kubelet: Kubelet, kind: str) -> dict[str, str] | None:
    given = [flag.value or "" for flag in kubelet.flags if flag.name == f"eviction-{kind}"]
    if given:
        pairs = (item.partition("<") for item in ",".join(given).split(","))
        return {signal.strip(): value.strip() for signal, _, value in pairs}
    thresholds = kubelet.config.get(f"eviction{kind.title()}")
    return thresholds if isinstance(thresholds, dict) else None


def _bytes(threshold: str, size: int) -> int:
    match = _QUANTITY.fullmatch(threshold)
    if match is None or threshold == "100%":  # which, like 0%, switches it off
        return 0
    number, unit = float(match[1]), match[2]
    if unit == "%":
        return int(size * number / 100)
    return int(number * ((1024 if unit.endswith("i") else 1000) ** ("KMGT".index(unit[0].upper()) + 1) if unit else 1))
