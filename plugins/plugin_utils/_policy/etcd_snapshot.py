# SPDX-License-Identifier: GPL-3.0-or-later
"""Which host saves the snapshot of a cluster's etcd, and how large it will be."""

from __future__ import annotations

from .._model.fleet import Cluster, Host
from .kubeadm_step import steps


def control_planes(cluster: Cluster) -> list[Host]:
    """Each saves its own files. The first, which runs `kubeadm upgrade apply`, saves etcd's data too."""
    hosts = [host for host in cluster.hosts if host.node.kubeadm.pod("kube-apiserver")]
    return sorted(hosts, key=lambda host: "apply" not in steps(host))


def is_due(host: Host) -> bool:
    """Whether `kubeadm_upgrade` has yet to save etcd's data on this host."""
    if host.options.etcd_snapshot is False or host.cluster.half_done or "apply" not in steps(host):
        return False
    return control_planes(host.cluster)[:1] == [host]


def size(host: Host) -> int:
    """A snapshot is a copy of a member's database file, free pages included."""
    return max((member.size or 0 for member in (host.node.etcd.members if host.node.etcd else ())), default=0)
