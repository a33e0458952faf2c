# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `node-not-in-inventory`."""

from __future__ import annotations

from .._fixes.diagnostic import Diagnostic, Skip
from .._model.fleet import Cluster
from .._model.kubeadm import ApiNode
from .._policy.fleet import joined_hosts
from ._api import node_name, some, unanswered
from ._registry import Verdicts, check

_LEFT_OUT = Skip("some Nodes are hosts that this run did not read")


@check("node-not-in-inventory", severities=("warning", "unknown"), scope="cluster")
def node_not_in_inventory(cluster: Cluster) -> Verdicts:
    """The cluster has a Node that the inventory lacks.

    Nobody audits or upgrades that node. Its kubelet falls behind until kubeadm refuses the next upgrade, and it may be
    the one that gets kubeadm's health-check Job.

    Fix: add the host to the inventory, or delete a Node that is gone. For a control plane, first remove its etcd member
    with `etcdctl member remove`.

    Quiet: `--limit` or `lockstep_hosts` left the host out, or it could not be read. Its kubelet still counts
    for `kubelet-too-old` and `kubelet-too-new`.
    """
    if not joined_hosts(cluster):
        return
    if cluster.api is None or cluster.api.nodes is None:
        verdict = unanswered(cluster, "the Nodes")
        # cluster-unhealthy reports the unknown.
        yield from [verdict] if isinstance(verdict, Skip) else []
        return
    read = {node_name(host) for host in cluster.hosts}
    unread = [node for node in cluster.api.nodes if node.name not in read]
    left_out = {_stem(name) for name in cluster.left_out}
    missing = [node.name for node in unread if left_out.isdisjoint(_names(node))]
    # An inventory's name need not be the Node's, so each host that matches no Node may be any of them.
    unmatched = len(left_out.difference(*map(_names, unread)))
    count = len(missing) - unmatched
    if len(unread) > max(count, 0):
        yield _LEFT_OUT
    if count > 0:
        nodes = "a Node" if count == 1 else f"{count} Nodes"
        remedy = "Add each to the inventory, or run `kubectl delete node` for one that is gone."
        if any(node.control_plane for node in unread if node.name in missing):
            remedy += " For a control plane, first remove its etcd member with `etcdctl member remove`."
        yield Diagnostic(
            "warning",
            f"the inventory lacks {nodes} of the cluster{', among' if unmatched else ':'} {some(missing, 3)}",
            remedy,
            found=some(missing, 50),
            hosts=(cluster.admin.name,) if cluster.admin else (),
        )


def _names(node: ApiNode) -> set[str]:
    return {_stem(name) for name in (node.name, *node.addresses)}


def _stem(name: str) -> str:
    """A host's name without its domain; an address stays whole."""
    return name if name.replace(".", "").isdigit() else name.lower().partition(".")[0]
