# SPDX-License-Identifier: GPL-3.0-or-later
"""Version skew of the Nodes whose hosts were not read, by the version that each reports to the API server."""

from __future__ import annotations

from collections.abc import Iterator

from .._base import version as _version
from .._fixes.diagnostic import Diagnostic, Severity
from .._model.fleet import Host
from .._model.kubeadm import ApiNode
from .._policy.fleet import joined_hosts
from .._policy.packages.skew import Skew, outside_limits
from ._api import node_name, some


def unread_skews(host: Host, kind: str) -> Iterator[tuple[Skew, list[str]]]:
    """Each skew of this kind with its Nodes. They are reported on the host that listed the Nodes."""
    names: dict[_version.Version, list[str]] = {}
    for node in _unread(host):
        if version := _version.parse(node.kubelet_version):
            names.setdefault(version, []).append(node.name)
    goal = host.cluster.reached_before or host.cluster.version  # a walk moves the cluster, and not these Nodes
    for version in sorted(names):
        skew = outside_limits(host, version, goal) if goal else None
        if skew and skew.kind == kind:
            yield skew, sorted(names[version])


def without_version(host: Host) -> Iterator[Diagnostic]:
    """`kubeadm upgrade apply` stops at a Node whose version it cannot parse, such as one that no kubelet ever had."""
    nodes = sorted(node.name for node in _unread(host) if _version.parse(node.kubelet_version) is None)
    if nodes and host.cluster.target and not host.cluster.half_done:
        yield Diagnostic(
            "blocker",
            f"kubeadm refuses to upgrade a cluster with a Node that reports no kubelet version: {some(nodes, 3)}",
            "Start the kubelet of each such Node, or run `kubectl delete node` for one that has no host.",
            nodes=tuple(nodes),
        )


def _unread(host: Host) -> list[ApiNode]:
    cluster = host.cluster
    if not (cluster.admin and cluster.admin.name == host.name and cluster.api):
        return []
    read = {node_name(one) for one in joined_hosts(cluster)}
    return [node for node in cluster.api.nodes or () if node.name not in read]


def unread_diagnostic(host: Host, skew: Skew, nodes: list[str], fault: str) -> Diagnostic:
    cluster = host.cluster
    # A batch of workers moves no API server, so the other workers are no reason to hold it up.
    workers_only = all(one.node.role != "control_plane" for one in cluster.hosts)
    arrived = cluster.target is None or cluster.target == cluster.version
    severity: Severity = "warning" if workers_only and arrived else "blocker"
    return Diagnostic(
        severity,
        f"on the Node{'s' * (len(nodes) > 1)} {some(nodes, 3)}, which this run did not read, {fault}",
        f"Move each such kubelet to {skew.goal}; a run that includes its host can do that. "
        "Run `kubectl delete node` for one that is gone; for a control plane, first remove its etcd member.",
        found=str(skew.found),
        expected=str(skew.goal),
        nodes=tuple(nodes),
    )
