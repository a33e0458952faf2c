# SPDX-License-Identifier: GPL-3.0-or-later
"""Find the hosts that the inventory lists under more than one name."""

from __future__ import annotations

import posixpath
from collections.abc import Hashable, Sequence

from .._model.node import Node
from .._model.options import Options

HostInput = tuple[Node, Options]  # what was read from a host, and its lockstep_* variables


def find_aliases(hosts: Sequence[HostInput]) -> dict[str, str]:
    """Map each alias of a host to the name under which the host is judged."""
    machines: dict[Hashable, list[HostInput]] = {}
    for host in hosts:
        if machine := _machine(*host):
            machines.setdefault(machine, []).append(host)
    aliases: dict[str, str] = {}
    for names in machines.values():
        first, *others = (node.name for node, _ in sorted(names, key=_preference))
        aliases |= dict.fromkeys(others, first)
    return aliases


def kubelet_certificate(node: Node) -> tuple[float, float] | None:
    """When the kubelet's certificate begins and ends, which distinguishes two certificates for one Node."""
    own = (one for one in node.kubeadm.certificates if one.user == "kubelet" and not one.problem)
    return next(((one.not_before, one.not_after) for one in own), None)


def _machine(node: Node, options: Options) -> Hashable:
    if node.live:
        return node.identity
    # One lockstep_root path may exist on several machines, and one node's files may be copied to several paths.
    kubeadm = node.kubeadm
    if kubeadm.node_name and options.root != "/":
        return posixpath.normpath(options.root), kubeadm.ca, kubeadm.node_name, kubelet_certificate(node)
    return None


def _preference(host: HostInput) -> tuple[bool | str, ...]:
    """Prefer the name whose groups and variables ask the most of the host, and then the name of its Node."""
    node, options = host
    own = (node.kubeadm.node_name or node.kubeadm.hostname or "").lower()
    return (
        node.role is None,
        node.role != "control_plane",
        options.target_version is None,
        node.kubespray is None,
        node.name.lower() != own,
        node.name.lower().partition(".")[0] != own.partition(".")[0],
        node.name,
    )
