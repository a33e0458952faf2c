# SPDX-License-Identifier: GPL-3.0-or-later
"""The questions that a host puts to the API server ahead of an upgrade."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ..._model.fleet import Host
from .. import admission, drains, joining

if TYPE_CHECKING:
    from ....module_utils._common._protocol import ClusterProbe


def _control_planes(host: Host) -> list[str]:
    """The Ready Nodes of this run that have the API server's manifest."""
    views = (one.node.kubeadm.api for one in host.cluster.hosts if one.node.kubeadm.pod("kube-apiserver"))
    return [view.own_node.name for view in views if view and view.own_node and view.own_node.ready]


def _endpoints(host: Host) -> list[str]:
    endpoint = joining.stored_endpoint(host.cluster)
    return [endpoint.value] if endpoint else []


def _authorities(host: Host) -> list[str]:
    certificates = host.node.kubeadm.certificates
    return [one.source.file for one in certificates if one.user == "authority" and not (one.embedded or one.problem)]


def _changes_minor(host: Host) -> bool | None:
    target, today = host.cluster.target, host.cluster.version
    return bool(target and today and target.minor_version > today.minor_version) or None


# By the names in `module_utils/_cluster/_questions.py`. Each gives the question's argument, or None to leave it out.
Questions = dict[str, Callable[[Host], Any]]
_ONCE_FOR_THE_CLUSTER: Questions = {
    "drains": lambda host: drains.question(host) or None,
    "admission": admission.question,
    "webhooks": lambda host: bool(drains.question(host)) or None,
    "kubeadm_objects": _control_planes,
    "cluster_info": _endpoints,
}
_ON_EACH_CONTROL_PLANE: Questions = {
    "unusable_keys": _authorities,
    "deprecated": _changes_minor,
}


def needs(host: Host) -> list[tuple[str, Any]]:
    if start := joining.joins_at(host):
        return [("discovery", {"start": start, "endpoints": _endpoints(host)})]
    api = host.node.kubeadm.api
    if host.cluster.target is None or api is None or not api.admin:
        return []
    questions = {
        **(_ONCE_FOR_THE_CLUSTER if host is host.cluster.admin else {}),
        **(_ON_EACH_CONTROL_PLANE if host.node.role == "control_plane" else {}),
    }
    return [(name, argument) for name, question in questions.items() if (argument := question(host)) is not None]


def request(host: Host, needed: list[tuple[str, Any]]) -> ClusterProbe:
    api = host.node.kubeadm.api
    return {"kubeconfig": api.kubeconfig if api else "", "questions": dict(needed)}
