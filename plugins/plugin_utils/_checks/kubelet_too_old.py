# SPDX-License-Identifier: GPL-3.0-or-later
"""The check kubelet-too-old."""

from __future__ import annotations

from .._judge.registry import Verdicts, check
from .._model.fleet import Host
from .._packages.skew import skew_of
from ._kubelet_version import kubelet_of, version_issue


@check("kubelet-too-old", severity="blocker", role="kubelet_version")
def kubelet_too_old(host: Host) -> Verdicts:
    """The kubelet is, or at the target would be, further behind than the skew policy or kubeadm allows.

    `kubeadm upgrade apply`, `init` and `join` stop at such a kubelet, and the API server need not work with it.

    Fix: install the control plane's version of kubelet, kubeadm and kubectl, and hold it. On a node that has joined,
    this drains the node and so needs `lockstep_drain`. A kubelet that no package owns is left to you.

    Quiet: the kubelet has the control plane's minor, however far off the target is.
    """
    skew = skew_of(host)
    if skew and skew.kind == "too-old" and skew.against:
        behind = f"{skew.against.minor - skew.found.minor} minors behind {skew.against.short}"
        exists = host.cluster.version and skew.against <= max(
            [host.cluster.version, *host.cluster.api_servers.values()]
        )
        summary = f"{kubelet_of(skew)} {'is' if exists else 'would be'} {behind}, and {skew.by} allows {skew.allowed}"
        yield version_issue(host, skew, "blocker", summary)
