# SPDX-License-Identifier: GPL-3.0-or-later
"""How a host that has not joined will do so. Its kubeadm config file may be one that all hosts are given."""

from __future__ import annotations

from .._model.fleet import Host


def will_init(host: Host) -> bool:
    facts = host.node.kubeadm.preflight
    if facts is None or facts.joins or host.cluster.version:
        return False
    planes = [other for other in host.cluster.hosts if other.node.role == "control_plane"]
    return host in planes if planes else facts.joins is False


def will_be_control_plane(host: Host) -> bool:
    facts = host.node.kubeadm.preflight
    if facts and facts.control_plane is not None:
        return facts.control_plane
    return host.node.role == "control_plane" or will_init(host)
