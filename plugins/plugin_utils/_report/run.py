# SPDX-License-Identifier: GPL-3.0-or-later
"""The record of a run that changes hosts: what became of each node, and what that means for the verdict."""

from __future__ import annotations

import time
from dataclasses import dataclass, field
from typing import Literal

from .._base import imageref
from .._base.shapes import Json
from .._model.node import Node
from .document import timestamp

AT_FAULT = ("failed", "unfinished", "restored", "refused")
_VERDICTS = {"failed": "blocked", "running": "unknown"}


@dataclass(frozen=True)
class NodeRecord:
    # unchanged, planned, repaired, upgraded, rolled-back, refused, restored, failed, not-attempted,
    # or unfinished: begun, and no end recorded
    outcome: str
    before: dict[str, str] = field(default_factory=dict)
    after: dict[str, str] | None = None  # None: not read since it was changed
    steps: list[str] = field(default_factory=list)  # done, in order
    current: str | None = None  # the step under way, or that failed
    message: str = ""
    left: list[str] = field(default_factory=list)  # such as "cordoned"


@dataclass(frozen=True)
class RunRecord:
    playbook: str  # reconcile, kubeadm_upgrade or rollback
    state: Literal["running", "failed", "finished"]
    check_mode: bool = False
    message: str = ""
    nodes: dict[str, NodeRecord] = field(default_factory=dict)
    snapshots: list[Json] = field(default_factory=list)  # of etcd, each with host, path, etcd, pinned and target


def versions(node: Node) -> dict[str, str]:
    """The versions that a run may change, as far as they are known."""
    runtime = node.runtime
    found = {
        "kubelet": node.kubelet.version if node.kubelet else None,
        "kubeadm": node.kubeadm.version,
        "API server": (_tag(node, "kube-apiserver") or "").removeprefix("v"),
        "etcd": _tag(node, "etcd"),
        "runtime": f"{runtime.name} {runtime.version}" if runtime and runtime.version else None,
        "pause image": runtime.sandbox_image.value if runtime and runtime.sandbox_image else None,
    }
    return {name: version for name, version in found.items() if version}


def _tag(node: Node, component: str) -> str | None:
    pod = node.kubeadm.pod(component)
    image = imageref.parse(pod.image.value) if pod and pod.image else None
    return image.tag if image else None


def with_run(report: Json, run: RunRecord) -> Json:
    """The report with the key `run`. A run that failed or has not ended is never ready, whatever was judged."""
    nodes = {name: dict(vars(node)) for name, node in run.nodes.items()}
    report = {**report, "generated_at": timestamp(time.time()), "run": {**vars(run), "nodes": nodes}}
    verdict = _VERDICTS.get(run.state)
    if verdict is None:
        return report
    touched = {name for name, node in run.nodes.items() if node.outcome != "unchanged" or node.left}
    concerned = [cluster for cluster in report["clusters"] if touched.intersection(cluster["hosts"])]
    clusters = [
        {**cluster, "verdict": verdict} if cluster in concerned or not concerned else cluster
        for cluster in report["clusters"]
    ]
    if report.get("after_repairs"):
        report["after_repairs"] = {**report["after_repairs"], "verdict": verdict}
    return {**report, "verdict": verdict, "failed": True, "clusters": clusters}
