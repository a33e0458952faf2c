# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `kubelet-too-new`."""

from __future__ import annotations

from dataclasses import replace

from .._base import version as _version
from .._fixes.diagnostic import ON_A_TREE, Diagnostic, Skip
from .._model.fleet import Host
from .._model.kubespray import Kubespray
from .._policy.packages.skew import goal_of, skew_of
from ._kubelet_version import PACKAGE_REPAIR, kubelet_of, version_diagnostic
from ._kubespray import WithKubespray, reinstalls_before_joining
from ._registry import Verdicts, check
from ._unread_nodes import unread_diagnostic, unread_skews


def _kubespray_ends_it(host: Host, kubespray: Kubespray, diagnostic: Diagnostic) -> bool:
    """kubespray replaces a kubelet before the control plane, so a run that broke off leaves it one minor ahead."""
    found, api, target = _version.parse(diagnostic.found), host.cluster.version, host.wanted.target
    is_next = found and api and target and found.minor_version == target.minor_version == (api.major, api.minor + 1)
    catches_up = bool(is_next and kubespray.installs(target) and host.cluster.api_servers)
    return catches_up or reinstalls_before_joining(host, kubespray, diagnostic)


@check(
    "kubelet-too-new",
    severities=("blocker", "warning", "unknown"),
    repair=PACKAGE_REPAIR,
    role="kubelet_version",
    kubespray=WithKubespray("kube_version", _kubespray_ends_it),
)
def kubelet_too_new(host: Host) -> Verdicts:
    """The kubelet's minor version is newer than the oldest API server's or, before `kubeadm init`, than the target's.

    A kubelet may use what an older API server lacks: it fails to register or to start pods, and `kubeadm init` refuses
    it.

    Fix: install the control plane's version of kubelet, kubeadm and kubectl, and hold it. On a node that has joined,
    this drains the node and so needs `lockstep_drain`. If the kubelet was not installed from a package, you have to
    replace it yourself.

    Every Node of the cluster counts. If a Node's host was not read, it is judged by the version that the Node reports,
    and the finding is shown on the host that listed the Nodes. To waive it, name that Node. It is only a warning if
    this run has just workers and the control plane is at the target already.

    Quiet: only the patch is newer, the host is a standalone etcd member, or a kubespray run that broke off has
    installed the target's kubelet ahead of the control plane.
    """
    skew = skew_of(host)
    if skew is None:
        yield from _what_is_missing(host)
    elif skew.kind == "too-new":
        api = host.cluster.version
        other = f"the oldest API server, {api}" if api else f"the control plane that kubeadm will create, {skew.goal}"
        diagnostic = version_diagnostic(host, skew, "blocker", f"{kubelet_of(skew)} is newer than {other}")
        if (
            host.cluster.half_done
            and host.cluster.target
            and skew.found.minor_version <= host.cluster.target.minor_version
        ):
            diagnostic = replace(
                diagnostic, remedy=f"Finish upgrading the other control planes. Otherwise: {diagnostic.remedy}"
            )
        yield diagnostic
    for unread, nodes in unread_skews(host, "too-new"):
        fault = f"{kubelet_of(unread)} is newer than the oldest API server, {unread.goal}"
        yield unread_diagnostic(host, unread, nodes, fault)


def _what_is_missing(host: Host) -> Verdicts:
    """Report a version that is not known. This is done once, for all three checks of the kubelet's version."""
    node = host.node
    if node.kubelet is None or node.role == "etcd" or not (node.kubeadm.joined or goal_of(host)):
        return
    if host.kubelet_version and goal_of(host):
        return
    if not node.live:
        yield ON_A_TREE
    elif host.kubelet_version is None:
        if node.kubelet.problem is None:  # else kubelet-args-invalid reports the cause
            binary = node.kubelet.binary or "kubelet"
            yield Diagnostic(
                "unknown", f"{binary} does not report its version", f"Run `{binary} --version`, and see why."
            )
    elif host.cluster.left_out:
        yield Skip("no control-plane host was read")
    else:
        yield Diagnostic(
            "unknown",
            "the kubelet cannot be compared with the API servers: none answered, and no manifest of one was read",
            "Add the control-plane hosts to the inventory, or bring the API server back.",
        )
