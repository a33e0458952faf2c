# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `join-endpoint-unreachable`."""

from __future__ import annotations

from collections.abc import Iterator

from .._fixes.diagnostic import Diagnostic, Severity
from .._model.answers import Discovery
from .._model.base import Source
from .._model.fleet import Cluster, Host
from .._policy.joining import discovery_start, stored_endpoint
from ._api import answers, no_answer
from ._joining import will_be_control_plane
from ._registry import Verdicts, check

_CLUSTER_INFO = "ConfigMap kube-public/cluster-info"
_REWRITE = "Delete it, and write it again with `kubeadm init phase bootstrap-token --config FILE`."


@check("join-endpoint-unreachable", severities=("blocker", "warning", "unknown"), scope="cluster")
def join_endpoint_unreachable(cluster: Cluster) -> Verdicts:
    """No API server of this cluster answers at an address that `kubeadm join` uses.

    With a token, kubeadm reads the `cluster-info` ConfigMap at the address that it is given, and goes on with the
    address and the CA in it. A new control plane also uses `controlPlaneEndpoint`, and an upgrade writes that into
    kube-proxy's kubeconfig. These addresses are often forgotten when a cluster moves behind a load balancer.

    Fix: correct the address, or open the way to it from the host.

    It is a blocker on a host that has not joined, which tries each address itself. If there is no such host, it is a
    warning in an audit with a target.

    Quiet: kubespray sets the host up, or its JoinConfiguration discovers the cluster by a file.
    """
    newcomers = {host: found for host in cluster.hosts if (found := host.node.answers and host.node.answers.discovery)}
    for host, found in newcomers.items():
        yield from _diagnostics(host, found, "blocker")
    admin = cluster.admin
    if newcomers or cluster.target is None or admin is None or admin.node.kubespray:
        return
    if found := answers(cluster).cluster_info:
        yield from _diagnostics(admin, found, "warning")
    else:
        yield no_answer(cluster, "cluster_info", "cluster-info")


def _diagnostics(host: Host, found: Discovery, severity: Severity) -> Iterator[Diagnostic]:
    here, stored = (host.name,), stored_endpoint(host.cluster)
    # Unless its file says so, the host may be going to join by a discovery file.
    by_token: Severity = severity if host.node.kubeadm.server else "warning"
    if found.refused:
        summary = "`kubeadm join` with a token cannot read cluster-info"
        remedy = "Allow anonymous requests for it, with the RoleBinding kubeadm:bootstrap-signer-clusterinfo, "
        yield Diagnostic(by_token, summary, f"{remedy}or join by a discovery file.", found.refused, hosts=here)
    if found.broken:
        summary = f"cluster-info, which `kubeadm join` reads, {found.broken}"
        yield Diagnostic(severity, summary, _REWRITE, source=Source(_CLUSTER_INFO), hosts=here, object=_CLUSTER_INFO)
    for address, error in found.errors.items():
        summary = f"no API server of this cluster answers at {address}, "
        if address == found.server:
            yield Diagnostic(
                severity,
                f"{summary}which cluster-info names for `kubeadm join`",
                "Correct `server`, or an old CA, with `kubectl -n kube-public edit configmap cluster-info`.",
                found=error,
                expected=discovery_start(host.cluster),
                source=Source(_CLUSTER_INFO),
                hosts=here,
                object=_CLUSTER_INFO,
            )
        elif stored and address == stored.value and found.server:
            yield Diagnostic(
                severity if will_be_control_plane(host) else "warning",
                f"{summary}which is its controlPlaneEndpoint",
                "Correct it with `kubectl -n kube-system edit configmap kubeadm-config`.",
                found=error,
                source=stored.source,
                hosts=here,
            )
        else:
            remedy = "Open the way from this host, or correct apiServerEndpoint in its JoinConfiguration."
            yield Diagnostic(severity, f"{summary}where `kubeadm join` begins", remedy, error, hosts=here)
