# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `cgroup-driver-mismatch`."""

from __future__ import annotations

from .._data.runtimes import Release
from .._fixes.diagnostic import ON_A_TREE, Diagnostic, Service, Skip
from .._model.base import Setting
from .._model.fleet import Host
from .._model.runtime import Runtime
from ._kubespray import WithKubespray, reinstalls
from ._needs import KUBELET_SETTINGS, TARGET_RUNTIME
from ._registry import Verdicts, check
from ._runtime import (
    blocks_restart_of,
    kubelet_driver,
    kubelet_releases,
    named,
    not_known,
    owner,
    runtimes,
)

_WHERE = {
    "containerd": "SystemdCgroup in the options of containerd's default runtime",
    "cri-o": "CRI-O's cgroup_manager",
    "docker": "Docker's native.cgroupdriver",
}


@check(
    "cgroup-driver-mismatch",
    severities=("blocker", "unknown"),
    needs=(TARGET_RUNTIME, KUBELET_SETTINGS),
    kubespray=WithKubespray("kubelet_cgroup_driver and containerd_use_systemd_cgroup", reinstalls, outlined=True),
)
def cgroup_driver_mismatch(host: Host) -> Verdicts:
    """The kubelet's and the runtime's cgroup drivers differ.

    With Docker the kubelet exits when it starts. With containerd or CRI-O, pods fail to start or are restarted every
    few minutes, and nothing in the symptoms points to this setting.

    Fix: drain the node, give both the same driver (systemd, on a systemd host), and restart both. That recreates every
    pod on the node, so reconcile leaves it to you.

    Quiet: both use cgroupfs; or the kubelet is 1.31 or later and takes its driver from the runtime over CRI, which
    works with containerd 2 and from CRI-O 1.28.
    """
    if not runtimes(host):
        return
    releases: list[Release | None] = [*kubelet_releases(host)] or [None]
    today, coming = runtimes(host)[0], runtimes(host)[-1]
    serves = host.node.kubeadm.joined or host.node.role == "etcd"
    pairs = [(today, releases[0])] * serves + [(coming, releases[0]), (coming, releases[-1])]
    for index, (runtime, release) in enumerate(pairs):
        own, kubelets = runtime.cgroup_driver, kubelet_driver(host, runtime, release)
        if own and kubelets and own.value != kubelets.value:
            yield _unknown_version(host, runtime, release) or _diagnostic(
                host, runtime, own, kubelets, now=serves and index == 0
            )
            return
    if coming.cgroup_driver is None and coming.problem is None and (coming.version is None or coming.name == "docker"):
        live = host.node.live or coming.name != "docker"
        yield not_known(host, coming.name, coming.version, "the default cgroup driver") if live else ON_A_TREE


def _unknown_version(host: Host, runtime: Runtime, kubelet: Release | None) -> Diagnostic | Skip | None:
    """Where a version is missing, the kubelet might take the runtime's driver."""
    what = "whether the kubelet takes the runtime's cgroup driver"
    if runtime.version is None and runtime.name != "docker" and (kubelet is None or kubelet.has("adopts_driver")):
        return not_known(host, runtime.name, None, what)
    return not_known(host, "kubelet", None, what) if kubelet is None and runtime.reported_driver else None


def _diagnostic(host: Host, runtime: Runtime, own: Setting, kubelets: Setting, now: bool) -> Diagnostic:
    name = named(host, runtime, owner(runtime))
    adopted = kubelets.source is None and kubelets.value == runtime.reported_driver
    verb = "tells the kubelet to use" if adopted else "the kubelet uses" if now else "the kubelet will use"
    service: Service | None = blocks_restart_of(host, runtime) if now else None
    if service and host.node.kubelet and host.node.kubelet.pending and not runtime.pending:
        service = "kubelet"
    theirs = f"the kubelet's at {kubelets.source}" if kubelets.source else "the kubelet's cgroupDriver"
    return Diagnostic(
        "blocker",
        f"{name} gives pods the {own.value} cgroup driver, but {verb} {kubelets.value}",
        f"On a drained node, set {_WHERE[runtime.name]}{'' if adopted else f' and {theirs}'} to systemd, "
        "and restart the runtime and the kubelet.",
        found=own.value,
        expected=kubelets.value,
        source=kubelets.source if own.value == "systemd" and kubelets.source else own.source or kubelets.source,
        blocks_restart_of=service,
        subject="cgroupDriver",
    )
