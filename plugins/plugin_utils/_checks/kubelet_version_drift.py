# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `kubelet-version-drift`."""

from __future__ import annotations

from .._fixes.diagnostic import Severity
from .._model.fleet import Host
from .._policy.packages.skew import skew_of
from ._kubelet_version import PACKAGE_REPAIR, version_diagnostic
from ._kubespray import WithKubespray, always
from ._registry import Verdicts, check


@check(
    "kubelet-version-drift",
    severities=("warning", "info"),
    repair=PACKAGE_REPAIR,
    role="kubelet_version",
    kubespray=WithKubespray("kube_version", always),
)
def kubelet_version_drift(host: Host) -> Verdicts:
    """The kubelet's version differs from the oldest API server's, but is within the version skew policy.

    A node that was left behind lacks the fixes of the others, and each upgrade brings it nearer to the limit. Another
    minor version is a warning, and another patch is info.

    Fix: install the control plane's version of kubelet, kubeadm and kubectl, and hold it. A change of minor version
    drains the node and so needs `lockstep_drain`; a change of patch only restarts the kubelet.

    Quiet: an upgrade to the target is half done, or there is no API server yet. The `kubelet_version` role, used alone,
    still upgrades such a kubelet.
    """
    skew = skew_of(host)
    if skew is None or skew.kind != "drift":
        return
    api = host.cluster.version
    if not host.node.kubeadm.joined and skew.found == api:
        return
    if host.cluster.half_done and skew.found == host.cluster.target:
        return
    severity: Severity = "info" if skew.found.minor_version == (api or skew.goal).minor_version else "warning"
    other = f"the oldest API server, {api}" if api else f"the target, {skew.goal}"
    summary = f"kubelet {skew.found} differs from {other}"
    yield version_diagnostic(host, skew, severity, summary, opt_in=api is None or host.cluster.half_done)
