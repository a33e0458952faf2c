# SPDX-License-Identifier: GPL-3.0-or-later
"""Make a change set show its host as a package change will leave it."""

from __future__ import annotations

from dataclasses import replace

from .._base.version import Version
from .._model.evidence import Evidence
from .._model.node import Node
from .change_set import ChangeSet


def simulate(
    change_set: ChangeSet, version: Version | None = None, names: tuple[str, ...] = (), held: tuple[str, ...] = ()
) -> None:
    """Later edits read the host again, so this changes how the host is read as well as the current result."""
    interpret = change_set.interpret

    def interpret_changed(evidence: Evidence) -> Node:
        node = interpret(replace(evidence, versions=evidence.versions | dict.fromkeys(names, str(version))))
        return _changed(node, str(version), names, held)

    change_set.interpret = interpret_changed
    change_set.host = replace(change_set.host, node=_changed(change_set.node, str(version), names, held))


def _changed(node: Node, version: str, names: tuple[str, ...], held: tuple[str, ...]) -> Node:
    if packages := node.packages:
        packages = replace(
            packages,
            installed=packages.installed | dict.fromkeys(names, version),
            held=list(dict.fromkeys((*packages.held, *held))),
            guarded=list(dict.fromkeys((*packages.guarded, *held))),
            unfinished=[name for name in packages.unfinished if name not in names],
        )
        node = replace(node, packages=packages)
    if "kubeadm" in names:
        node = replace(node, kubeadm=replace(node.kubeadm, version=version))
    if "kubelet" in names and node.kubelet:
        running = node.kubelet.running and replace(node.kubelet.running, version=version)
        node = replace(node, kubelet=replace(node.kubelet, version=version, running=running))
    return node
