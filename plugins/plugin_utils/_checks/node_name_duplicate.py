# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `node-name-duplicate`."""

from __future__ import annotations

from .._fixes.diagnostic import Diagnostic, Skip
from .._model.fleet import Cluster, Host
from .._policy.aliases import kubelet_certificate
from .._policy.fleet import joined_hosts
from ._registry import Verdicts, check

_COPIES = Skip("several hosts have one kubelet certificate, and it is not known whether they are one machine")


@check("node-name-duplicate", severities=("blocker",), scope="cluster")
def node_name_duplicate(cluster: Cluster) -> Verdicts:
    """Two different hosts have a kubelet certificate for the same Node.

    Their kubelets overwrite each other's status and both run the Node's pods. A drain or a wait for Ready that is meant
    for one of them acts on the other too.

    Fix: run `kubeadm reset` on the host that is not meant to be this Node, such as a clone or a replaced machine. Then
    join it under a name of its own, or take it out of the inventory.

    Quiet: one machine is in the inventory under two names. It is judged, repaired and upgraded under one of them, and a
    note in the report says which.
    """
    claims: dict[str, list[Host]] = {}
    for host in joined_hosts(cluster):
        if host.node.kubeadm.node_name:
            claims.setdefault(host.node.kubeadm.node_name, []).append(host)
    for name, hosts in claims.items():
        machines = {host.node.identity for host in hosts} - {None}
        certificates = {kubelet_certificate(host.node) for host in hosts} - {None}
        if len(machines) > 1 or len(certificates) > 1:
            yield Diagnostic(
                "blocker",
                f"{len(hosts)} different hosts have a kubelet certificate for the Node {name}",
                "Run `kubeadm reset` on each host that is not meant to be this Node. Then join it under a name of its "
                "own, or take it out of the inventory.",
                found=name,
                hosts=tuple(host.name for host in hosts),
            )
        elif len(hosts) > 1:
            yield _COPIES
