# SPDX-License-Identifier: GPL-3.0-or-later
"""The addresses through which a host would join its cluster."""

from __future__ import annotations

import re
from dataclasses import replace

from .._model.base import Setting
from .._model.fleet import Cluster, Host

LOOPBACK = ("localhost:", "127.", "[::1]")


def stored_endpoint(cluster: Cluster) -> Setting | None:
    """controlPlaneEndpoint, with the port that kubeadm gives it if it has none."""
    endpoint = cluster.config.endpoint if cluster.config else None
    if endpoint is None or re.fullmatch(r"(\[.*\]|[^:]*):\d+", endpoint.value):
        return endpoint
    server = cluster.admin.node.kubeadm.pod("kube-apiserver") if cluster.admin else None
    port = next((flag.value for flag in server.flags if flag.name == "secure-port"), None) if server else None
    host = f"[{endpoint.value}]" if ":" in endpoint.value else endpoint.value
    return replace(endpoint, value=f"{host}:{port or 6443}")


def discovery_start(cluster: Cluster) -> str | None:
    """Where the kubelets reach the cluster. A worker's address is best: a control plane's may be its own."""
    joined = [host.node for host in cluster.hosts if host.node.kubeadm.joined]
    joined.sort(key=lambda node: node.role != "worker")
    servers = (node.kubeadm.server for node in joined)
    return next((server for server in servers if server and not server.startswith(LOOPBACK)), None)


def joins_at(host: Host) -> str | None:
    """Where `kubeadm join` with a token would begin on this host. None if the host will not join in that way."""
    node, facts = host.node, host.node.kubeadm.preflight
    if facts is None or not node.live or node.role == "etcd" or node.uses_kubespray:
        return None
    if host.cluster.version is None and not host.cluster.left_out:
        return None  # the cluster is yet to be created
    return node.kubeadm.server or (discovery_start(host.cluster) if facts.joins is None else None)
