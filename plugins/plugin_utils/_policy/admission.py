# SPDX-License-Identifier: GPL-3.0-or-later
"""Which phases of `kubeadm upgrade` are still to write to the cluster, and with which images."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...module_utils._cluster._admission import PHASES
from .._base import version
from .._data.facts import holds
from .._model.fleet import Cluster, Host
from .._model.kubeadm import KubeadmStep
from .fleet import joined_hosts
from .images.needed import needed_from
from .kubeadm_step import is_due, steps

if TYPE_CHECKING:
    from ...module_utils._common._protocol import AdmissionQuestion


def is_asked(cluster: Cluster) -> bool:
    return any(map(is_due, _control_planes(cluster)))


def question(host: Host) -> AdmissionQuestion | None:
    """`upgrade apply` runs on the first control plane, and the last one upgrades the add-ons."""
    if not is_asked(host.cluster):
        return None
    planes = _control_planes(host.cluster)
    first = next((one for one in planes if "apply" in steps(one)), planes[0])
    last = next((one for one in reversed(planes) if one is not first), first)
    return {
        "phases": [phase for phase in PHASES if _runs(last if phase.startswith("addon/") else first, phase)],
        "images": {image.component: image.name for image in needed_from(first, first.wanted.repository)},
        "node": first.node.kubeadm.node_name or first.name,
        "patched": bool(_step(last).patches),
    }


def _control_planes(cluster: Cluster) -> list[Host]:
    return [host for host in joined_hosts(cluster) if host.node.role == "control_plane"]


def _step(host: Host) -> KubeadmStep:
    if kubespray := host.node.kubespray:
        return KubeadmStep(ignored=kubespray.ignored, skipped=kubespray.skipped)
    return next(iter(steps(host).values()), KubeadmStep())


def _runs(host: Host, phase: str) -> bool:
    step, config = _step(host), host.cluster.config
    if {phase, phase.partition("/")[0]} & {*(step.skipped or ())}:
        return False
    if phase == "preflight":
        return not {"all", "createjob"} & {*(step.ignored or ())} and _creates_job(host.cluster)
    disabled = {"addon/coredns": config.dns_disabled, "addon/kube-proxy": config.proxy_disabled} if config else {}
    return not disabled.get(phase)


def _creates_job(cluster: Cluster) -> bool:
    """Not once `upgrade apply` has stored the target, nor if every Node is cordoned."""
    stored = version.parse(cluster.config.version.value) if cluster.config and cluster.config.version else None
    nodes = cluster.api.nodes if cluster.api else None
    if (cluster.half_done and stored == cluster.target) or (nodes and all(node.cordoned for node in nodes)):
        return False
    return holds("kubeadm", "runs_health_check_job", cluster.target)
