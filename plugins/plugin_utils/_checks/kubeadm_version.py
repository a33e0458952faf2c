# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `kubeadm-version`."""

from __future__ import annotations

from collections.abc import Iterator

from .._base import version as _version
from .._base.version import Version
from .._data import kubeadm as releases
from .._fixes.diagnostic import Diagnostic, Severity
from .._model.fleet import Host
from . import _addons, _etcd_step
from ._api import unread
from ._faults import known_faults
from ._kubespray import WithKubespray
from ._registry import Verdicts, check


@check(
    "kubeadm-version",
    severities=("blocker", "warning", "unknown"),
    kubespray=WithKubespray("kube_version and kubeadm_ignore_preflight_errors"),
)
def kubeadm_version(host: Host) -> Verdicts:
    """The installed kubeadm cannot perform the step, or the target's would fail on something in this cluster.

    kubeadm works on its own minor version and the one before, and upgrades only to its own. Some releases have known
    faults, and each can upgrade only certain versions of CoreDNS and etcd. In a cluster without CoreDNS, kubeadm must
    be told to ignore two preflight errors.

    Fix: install the kubeadm of the target, or do what the finding says about the fault.

    Quiet: kubeadm simply has not been upgraded yet, or kubespray will install its own.
    """
    node, target, version = host.node, host.wanted.target, host.cluster.version
    if node.role == "etcd":
        return
    if not node.uses_kubespray:
        yield from _installed(host)
    if not node.kubeadm.joined:
        yield from _other_version_given(host)
        return
    # upgrade-path reports a step that cannot be taken at all.
    if target is None or (version and not version.minor <= target.minor <= version.minor + 1):
        return
    if version == target == host.kubelet_version:
        return
    yield from unread(host, "CoreDNS's Deployment or ConfigMap", "coredns", "corefile")
    yield from known_faults(host, "kubeadm-version")
    if host is host.cluster.admin and host.cluster.api:
        yield from _addons.no_coredns(host, host.cluster.api, target)
    release = releases.release(target)
    # kubespray brings its own CoreDNS and etcd.
    if release and not node.uses_kubespray:
        yield from _etcd_step.by_kubeadm(host, target, release)
        if host is host.cluster.admin and host.cluster.api:
            yield from _addons.coredns(host.cluster.api, target, release)


def _installed(host: Host) -> Iterator[Diagnostic]:
    kubeadm, target, version = host.node.kubeadm, host.wanted.target, host.cluster.version
    installed, wanted = _version.parse(kubeadm.version), target or version
    if installed is None:
        if kubeadm.binary:
            yield Diagnostic(
                "unknown", f"{kubeadm.binary} does not report its version", "Run `kubeadm version` on the host."
            )
        return
    if wanted is None:
        return
    minors_newer = installed.minor - wanted.minor
    if kubeadm.joined and target and minors_newer > 0:
        # A worker's `upgrade node` applies no version policy, but edits the kubelet's files for its own minor.
        fails = minors_newer > 1 or host.node.role == "control_plane"
        yield _diagnostic("blocker" if fails else "warning", installed, f"is for upgrades to {installed.short}", target)
    elif minors_newer > 1:
        severity: Severity = "warning" if kubeadm.joined else "blocker"
        yield _diagnostic(severity, installed, f"refuses a cluster at {wanted.short}", wanted)
    elif not kubeadm.joined and minors_newer and not (version and installed.minor_version == version.minor_version):
        yield _diagnostic("warning", installed, f"would set this host up for {installed.short}", wanted)


def _diagnostic(severity: Severity, installed: Version, trouble: str, wanted: Version) -> Diagnostic:
    remedy = f"Install kubeadm {wanted}."
    return Diagnostic(severity, f"kubeadm {installed} {trouble}", remedy, found=str(installed), expected=str(wanted))


def _other_version_given(host: Host) -> Iterator[Diagnostic]:
    given, target = host.node.kubeadm.given, host.wanted.target
    named = _version.parse(given.version.value) if given and given.version else None
    if (
        given
        and given.version
        and named
        and target
        and named.minor_version != target.minor_version
        and not host.cluster.version
    ):
        yield Diagnostic(
            "blocker",
            f"`kubeadm init` would create {named}, but the target is {target}",
            "Make kubernetesVersion and lockstep_target_version agree.",
            found=str(named),
            expected=str(target),
            source=given.version.source,
        )
