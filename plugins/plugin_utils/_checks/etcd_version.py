# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `etcd-version`."""

from __future__ import annotations

from collections.abc import Iterator

from .._base import version
from .._base.version import Version
from .._data import kubeadm as releases
from .._data.facts import first_releases
from .._fixes.diagnostic import Diagnostic
from .._model.base import Setting
from .._model.fleet import Host
from . import _etcd_step
from ._registry import Verdicts, check


@check("etcd-version", severities=("blocker", "warning", "info"))
def etcd_version(host: Host) -> Verdicts:
    """kubespray would take etcd over a step that it cannot take, or an external etcd is far behind the target.

    etcd moves one minor version at a time, and does not start on the data of a newer one. Each Kubernetes release is
    tested with the etcd that its kubeadm installs. Before 3.6, etcd's guide asks for a late patch of 3.5; an earlier
    one is reported as info, because no kubeadm before 1.34 installs that patch.

    Fix: take a snapshot, and upgrade etcd in steps. With kubespray, set `etcd_version`.

    Quiet: etcd was not asked, or [`kubeadm-version`](kubeadm-version.md) reports kubeadm's own step.
    """
    node, target, now = host.node, host.wanted.target, _etcd_step.running(host)
    release = releases.release(target) if target else None
    if not (now and node.etcd and node.etcd.members and node.kubeadm.pod("kube-apiserver")):
        return
    if node.kubespray:
        if (setting := node.kubespray.etcd_version) and node.kubespray.installs(target):
            yield from _by_kubespray(host, now, setting)
    elif release and (wanted := _etcd_step.kubeadm_installs(host, release)):
        if not _etcd_step.fault(host, "kubeadm", now, wanted, None):
            yield from _advice(now, wanted)
    elif release and (tested := version.known(release.etcd)).minor_version > (now.major, now.minor + 1):
        summary = f"etcd {now} is more than one minor version behind {tested.short}, which {target} is tested with"
        yield Diagnostic("warning", summary, "Upgrade etcd one minor version at a time.", str(now), tested.short)


def _by_kubespray(host: Host, now: Version, setting: Setting) -> Iterator[Diagnostic]:
    wanted = version.parse(setting.value)
    if wanted is None:
        return
    if wanted.minor_version < now.minor_version:
        summary = f"kubespray would take etcd from {now} back to {wanted}, which does not start on its data"
        remedy = f"Set etcd_version to {now} or later."
        yield Diagnostic("blocker", summary, remedy, str(wanted), f"{now.short} or later", setting.source)
    elif fault := _etcd_step.fault(host, "kubespray", now, wanted, setting.source):
        yield fault
    else:
        yield from _advice(now, wanted)


def _advice(now: Version, wanted: Version) -> Iterator[Diagnostic]:
    [advised] = first_releases("etcd", "is_advised_before_3_6")
    if wanted.minor_version > now.minor_version == advised.minor_version and now.release < advised.release:
        yield Diagnostic(
            "info",
            f"etcd's guide asks for {advised} before the step to {wanted.short}",
            "On an earlier patch, members that were once removed can come back. If this cluster has lost members or "
            f"was restored, upgrade etcd to {advised} first. In any case, keep the snapshot.",
            str(now),
            f"{advised} or later",
        )
