# SPDX-License-Identifier: GPL-3.0-or-later
"""Which Nodes the upgrade that follows will drain, and with which of kubectl's flags."""

from __future__ import annotations

from ...module_utils._cluster._drain_rules import pod_selector
from .._base import version
from .._model.fleet import Cluster, Host
from .fleet import joined_hosts


def drained(cluster: Cluster) -> dict[str, Host]:
    """By the name of the Node."""
    hosts = joined_hosts(cluster) if cluster.target else []
    return {_node(host): host for host in hosts if _is_behind(host) and _drains(host)}


def options(host: Host) -> list[str]:
    kubespray = host.node.kubespray
    return kubespray.drain.options if kubespray and kubespray.drain else host.options.drain_options or []


def selectors(cluster: Cluster) -> dict[str, str]:
    return {name: pod_selector(options(host)) for name, host in drained(cluster).items()}


def question(host: Host) -> dict[str, str]:
    """`selectors`, and the Nodes that this run did not read: a slice with no control plane cannot ask for its own."""
    cluster = host.cluster
    read = {_node(one) for one in joined_hosts(cluster)}
    nodes = (cluster.api and cluster.api.nodes) or ()
    behind = {node.name for node in nodes if version.parse(node.kubelet_version) != cluster.target}
    return {**dict.fromkeys(sorted(behind - read), pod_selector(options(host))), **selectors(cluster)}


def _node(host: Host) -> str:
    return host.node.kubeadm.node_name or host.name


def _is_behind(host: Host) -> bool:
    running = host.node.kubelet.running if host.node.kubelet else None
    versions = {host.kubelet_version, version.parse(running.version) if running else host.kubelet_version}
    return versions != {host.cluster.target}


def _drains(host: Host) -> bool:
    """kubespray passes over a Node that is cordoned or not Ready."""
    kubespray, api = host.node.kubespray, host.node.kubeadm.api
    if kubespray is None or kubespray.drain is None:
        return True
    own = api.own_node if api else None
    return kubespray.drain.enabled and (kubespray.drain.always or own is None or (own.ready and not own.cordoned))
