# SPDX-License-Identifier: GPL-3.0-or-later
"""Find the hosts that the inventory lists under more than one name."""

from __future__ import annotations

import posixpath
from collections.abc import Hashable, Sequence

from .._model.node import Node
from .._model.options import Options

Member = tuple[Node, Options]


def find_aliases(members: Sequence[Member]) -> dict[str, str]:
    """For each further name of a host, the name under which it is judged."""
    machines: dict[Hashable, list[Member]] = {}
    for member in members:
        if machine := _machine(*member):
            machines.setdefault(machine, []).append(member)
    aliases: dict[str, str] = {}
    for names in machines.values():
        first, *further = (node.name for node, _ in sorted(names, key=_preference))
        aliases |= dict.fromkeys(further, first)
    return aliases


def kubelet_certificate(node: Node) -> tuple[float, float] | None:
    """When the kubelet's certificate begins and ends, which tells two certificates for one Node apart."""
    own = (one for one in node.kubeadm.certificates if one.user == "kubelet" and not one.problem)
    return next(((one.not_before, one.not_after) for one in own), None)


def _machine(node: Node, options: Options) -> Hashable:
    if node.live:
        return node.identity
    # Trees on several machines may lie at one path, and copies of one tree at several.
    kubeadm = node.kubeadm
    if kubeadm.node_name and options.root != "/":
        return posixpath.normpath(options.root), kubeadm.ca, kubeadm.node_name, kubelet_certificate(node)
    return None


def _preference(member: Member) -> tuple[bool | str, ...]:
    """The name whose groups and variables ask the most of the host; among equals, the one that its Node has."""
    node, options = member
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
