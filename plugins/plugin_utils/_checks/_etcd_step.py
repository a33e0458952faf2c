# SPDX-License-Identifier: GPL-3.0-or-later
"""Judge the step from the etcd that runs to the one that kubeadm or kubespray will install."""

from __future__ import annotations

from collections.abc import Iterator

from .._base import imageref, version
from .._base.version import Version
from .._data.facts import first_releases, holds
from .._data.kubeadm import KubeadmRelease
from .._fixes.diagnostic import Diagnostic
from .._model.base import Source
from .._model.fleet import Host
from .._policy.kubeadm_step import steps


def running(host: Host) -> Version | None:
    """The tag of the host's static pod. Without one, the oldest version that the members report."""
    pod = host.node.kubeadm.pod("etcd")
    image = imageref.parse(pod.image.value) if pod and pod.image else None
    members = host.node.etcd.members if host.node.etcd else ()
    reported = [found for member in members if (found := version.parse(member.version))]
    return version.parse(image.tag if image else None) or min(reported, default=None)


def kubeadm_installs(host: Host, release: KubeadmRelease) -> Version | None:
    """None if kubeadm leaves etcd alone."""
    config, planned = host.cluster.config, steps(host).values()
    left_alone = planned and all("etcd" in step.leaves for step in planned)
    if not host.node.kubeadm.pod("etcd") or (config and config.external_etcd) or left_alone:
        return None
    return version.parse(config.etcd_tag.value if config and config.etcd_tag else release.etcd)


def by_kubeadm(host: Host, target: Version, release: KubeadmRelease) -> Iterator[Diagnostic]:
    pod, now, wanted = host.node.kubeadm.pod("etcd"), running(host), kubeadm_installs(host, release)
    if not (pod and pod.image and now and wanted):
        return
    pin = host.cluster.config.etcd_tag if host.cluster.config else None
    if found := fault(host, f"kubeadm {target}", now, wanted, pod.image.source):
        yield found
    elif pin and wanted < version.known(release.etcd):
        summary = f"etcd is pinned to {pin.value}, so kubeadm {target} will not move it to {release.etcd}"
        remedy = "Unless you intend that, take a snapshot and remove etcd.local.imageTag from kubeadm-config."
        yield Diagnostic("warning", summary, remedy, found=pin.value, expected=release.etcd, source=pin.source)


def fault(host: Host, installer: str, now: Version, wanted: Version, source: Source | None) -> Diagnostic | None:
    snapshot = "Take a snapshot, then upgrade etcd"
    if wanted.minor_version > (now.major, now.minor + 1):
        summary = f"{installer} would take etcd from {now} to {wanted}, but etcd cannot skip a minor version"
        return Diagnostic("blocker", summary, f"{snapshot} one minor version at a time.", str(now), source=source)
    several = max(len(host.cluster.api_servers), len(host.node.etcd.members) if host.node.etcd else 0) > 1
    # Older etcd does not save that a learner was promoted, and newer etcd then refuses to start on that data.
    forgets = not holds("etcd", "saves_learner_promotion", now)
    if several and forgets and holds("etcd", "needs_saved_learner_promotion", wanted):
        safe = first_releases("etcd", "saves_learner_promotion")[0]
        summary = f"a member of etcd {now} may fail to start as {wanted}"
        remedy = f"{snapshot} to the newest {safe.short} first, with the newest patch of your current minor version."
        return Diagnostic("warning", summary, remedy, str(now), f"{safe} or later", source)
    return None
