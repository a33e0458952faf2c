# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `kubelet-too-old`."""

from __future__ import annotations

from .._model.fleet import Host
from .._policy.packages.skew import Skew, skew_of
from ._kubelet_version import PACKAGE_REPAIR, kubelet_of, version_diagnostic
from ._kubespray import WithKubespray, reinstalls_before_joining
from ._registry import Verdicts, check
from ._unread_nodes import unread_diagnostic, unread_skews, without_version


@check(
    "kubelet-too-old",
    severities=("blocker", "warning"),
    repair=PACKAGE_REPAIR,
    role="kubelet_version",
    kubespray=WithKubespray("kube_version", reinstalls_before_joining),
    later_steps=True,
)
def kubelet_too_old(host: Host) -> Verdicts:
    """The kubelet is older than the version skew policy or kubeadm allows, or will be after the upgrade.

    `kubeadm upgrade apply`, `init` and `join` stop at such a kubelet, and the API server may not work with it.

    Fix: install the control plane's version of kubelet, kubeadm and kubectl, and hold it. On a node that has joined,
    this drains the node and so needs `lockstep_drain`. If the kubelet was not installed from a package, you have to
    replace it yourself.

    Every Node of the cluster counts. If a Node's host was not read, it is judged by the version that the Node reports,
    and the finding is shown on the host that listed the Nodes. To waive it, name that Node. It is only a warning if
    this run has just workers and the control plane is at the target already. A Node that reports no version stops
    kubeadm too. With `lockstep_through_minors`, such a Node is left behind, so it must suit every step.

    Quiet: the kubelet has the control plane's minor version, however far off the target is.
    """
    skew = skew_of(host)
    if skew and skew.kind == "too-old" and not host.cluster.is_later_step:
        yield version_diagnostic(host, skew, "blocker", _fault(host, skew))
    for unread, nodes in unread_skews(host, "too-old"):
        yield unread_diagnostic(host, unread, nodes, _fault(host, unread))
    yield from without_version(host)


def _fault(host: Host, skew: Skew) -> str:
    cluster, against = host.cluster, skew.against or skew.goal
    behind = f"{against.minor - skew.found.minor} minors behind {against.short}"
    exists = cluster.version and against <= max([cluster.version, *cluster.api_servers.values()])
    return f"{kubelet_of(skew)} {'is' if exists else 'would be'} {behind}, and {skew.by} allows {skew.allowed}"
