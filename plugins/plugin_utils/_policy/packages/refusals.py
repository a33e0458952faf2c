# SPDX-License-Identifier: GPL-3.0-or-later
"""Refuse a kubelet version that must not run on a host, or would not start there."""

from __future__ import annotations

from ..._base import version as _version
from ..._base.errors import CannotRepair
from ..._base.version import Version
from ..._model.base import Flag
from ..._model.fleet import Host
from ..startup import rejected_by_kubelet


def check_not_too_new(host: Host, version: Version) -> None:
    cluster = host.cluster
    if host.node.role == "etcd":
        return
    if cluster.version is None and host.node.kubeadm.joined:
        raise CannotRepair("the API servers' version is not known: include a control-plane host in the run")
    if cluster.version and version > cluster.version:
        raise CannotRepair(f"kubelet {version} would be ahead of an API server at {cluster.version}")
    today = host.kubelet_version
    if today and today.minor_version >= version.minor_version:
        return
    # If this run did not read a control plane, we know only that its API server is at least as new as its kubelet.
    for node in (cluster.api.nodes if cluster.api else None) or []:
        behind = (
            node.control_plane
            and (its := _version.parse(node.kubelet_version))
            and its.minor_version < version.minor_version
        )
        if behind and not any(one.node.kubeadm.node_name == node.name for one in cluster.hosts):
            raise CannotRepair(
                f"the API server on {node.name} may be older than {version.short}: include that host in the run"
            )


def check_starts(host: Host, version: Version) -> None:
    kubelet = host.node.kubelet
    if kubelet is None or not host.node.kubeadm.joined:  # kubeadm has yet to write its settings
        return
    rejected = [
        (f"--{one.name}" if isinstance(one, Flag) else f"the feature gate {one.name}", one.source)
        for one in rejected_by_kubelet(kubelet, version.minor_version)
    ]
    if rejected:
        listed = ", ".join(f"{what} ({source})" if source else what for what, source in rejected)
        raise CannotRepair(f"kubelet {version} would not start with {listed}: remove that first")
