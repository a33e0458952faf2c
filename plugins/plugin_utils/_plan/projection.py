# SPDX-License-Identifier: GPL-3.0-or-later
"""The fleet as it will be: each host read again with its planned changes laid over the evidence, and judged anew."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from dataclasses import dataclass, replace

from ...module_utils._cluster._kube import SOCKET_ANNOTATION
from .._fixes import stored_config
from .._fixes.change_set import ApiEdit, ChangeSet
from .._fixes.diagnostic import Diagnostic, Fix
from .._judge.judge import Finding, Judgement, judge
from .._judge.rehearsal import with_rehearsals
from .._model.evidence import Evidence
from .._model.fleet import Cluster
from .._model.node import Node
from .._policy.fleet import Fleet, build_fleet


@dataclass(frozen=True)
class Projection:
    """One host after its repairs."""

    node: Node
    fixes: tuple[Fix, ...] = ()
    restarts: bool = False


def project_host(change_set: ChangeSet, fixes: tuple[Fix, ...]) -> Projection:
    node = change_set.node
    if change_set.api_edits:
        node = replace(
            change_set.interpret(_with_api_edits(change_set.evidence, change_set.api_edits)), images=node.images
        )
    if change_set.restarts:
        node = _restarted(node, change_set)
    return Projection(
        replace(node, interrupted=None) if change_set.recovers else node, fixes, bool(change_set.restarts)
    )


def project(fleet: Fleet, projections: Mapping[str, Projection]) -> Judgement:
    """What an audit would say once these hosts are repaired, by the checks of hosts and of clusters alike."""
    nodes = {host.name: projections[host.name].node if host.name in projections else host.node for host in fleet.hosts}
    if any(host.node.rehearsal for host in fleet.hosts):
        nodes |= with_rehearsals(judge(fleet), nodes)
    inputs = [(nodes[host.name], host.options) for host in fleet.hosts]
    judgement = judge(build_fleet(inputs, fleet.now, fleet.left_out))
    # A running process or a Node shows a repair only once it is made, so drop the findings that the repairs address.
    live = {name: projection for name, projection in projections.items() if projection.node.live}
    repaired = [
        _identity(seen)
        for seen in judgement.findings
        if seen.check.scope == "cluster" and _is_repaired(seen, live.get(seen.host.name))
    ]
    revived = _revived(fleet, live) if any(seen.diagnostic.restart_may_cure for seen in judgement.findings) else ()
    judgement.findings = [
        seen
        for seen in judgement.findings
        if not _is_repaired(seen, live.get(seen.host.name))
        and not (seen.diagnostic.restart_may_cure and seen.host.name in revived)
        and _identity(seen) not in repaired
    ]
    return judgement


def _identity(seen: Finding) -> tuple[Cluster, str, Diagnostic]:
    """The hosts that share a cluster's finding have this in common. One of them repairs it for all."""
    return seen.host.cluster, seen.check.id, seen.diagnostic


def _is_repaired(seen: Finding, own: Projection | None) -> bool:
    return own is not None and seen.carries_fix and seen.diagnostic.fix in own.fixes


def _revived(fleet: Fleet, live: Mapping[str, Projection]) -> set[str]:
    """The hosts that restart a service and lose a blocker. A warning does not explain a Node that is not Ready."""
    restarted = {name: projection for name, projection in live.items() if projection.restarts}
    blockers = (seen for seen in judge(fleet).findings if seen.diagnostic.severity == "blocker")
    return {seen.host.name for seen in blockers if _is_repaired(seen, restarted.get(seen.host.name))}


def _restarted(node: Node, change_set: ChangeSet) -> Node:
    """A service that was restarted runs with what its files say."""
    kubelet, runtime = node.kubelet, node.runtime
    if runtime and ("runtime" in change_set.restarts or runtime.dockershim):
        runtime = replace(runtime, pending=None, pending_unit=None, silence=None)
    if kubelet and ("kubelet" in change_set.restarts or (runtime and runtime.dockershim)):
        kubelet = replace(kubelet, pending=None, pending_kind=None, pending_flags=[], newer_config=None)
    return replace(node, kubelet=kubelet, runtime=runtime)


def _with_api_edits(evidence: Evidence, edits: list[ApiEdit]) -> Evidence:
    replies = copy.deepcopy(evidence.answers.get("api", {}))
    for reply in replies.values():
        for edit in edits:
            if (edit.path, edit.key) == (stored_config.PATH, stored_config.KEY) and reply.get("kubeadm_config"):
                reply["kubeadm_config"]["text"] = edit.new
            for item in (reply.get("node"), *(reply.get("nodes") or ())):
                if item and (edit.path.rpartition("/")[2], edit.key[-1]) == (item["name"], SOCKET_ANNOTATION):
                    item["cri_socket"] = edit.new
    return replace(evidence, answers={**evidence.answers, "api": replies})
