# SPDX-License-Identifier: GPL-3.0-or-later
"""Order the node upgrades of a cluster as Kubernetes documents it, and leave out those that are done."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from .._base import version
from .._base.errors import BadInput
from .._base.text import host_list
from .._base.version import Version
from .._fixes.change_set import ChangeSet
from .._judge.judge import judge_host
from .._model.fleet import Cluster, Host
from .._policy.fleet import joined_hosts
from .guards import unsafe_restarts

Progress = Mapping[str, str]  # the steps recorded on a host, each as begun or done

CONTROL_PLANE = "control_plane"
KUBELET = "kubelet"


@dataclass(frozen=True)
class NodeUpgrade:
    host: Host
    phase: str
    kubeadm: str | None  # the command of `kubeadm upgrade`, if it is still to run

    def describe(self) -> str:
        target = self.host.wanted.target
        steps = [f"install kubeadm {target}", f"kubeadm upgrade {self.kubeadm}"] if self.kubeadm else []
        if self.phase == KUBELET:
            steps += ["drain", f"install kubelet {target}", "wait until Ready", "uncordon"]
        return ", ".join(steps) or "finish"


def require_upgradable(cluster: Cluster) -> None:
    """Refuse what no repair can put right, before anything is changed."""
    if cluster.target is None:
        raise BadInput("kubeadm_upgrade needs lockstep_target_version, such as 1.34.3")
    reasons = {host.name: _why_not(host) for host in joined_hosts(cluster)}
    for reason in filter(None, reasons.values()):
        raise BadInput(f"{host_list([name for name in reasons if reasons[name] == reason])}: {reason}")
    read = {host.node.kubeadm.node_name for host in cluster.hosts}
    others = [
        node for node in (cluster.api and cluster.api.nodes) or () if node.control_plane and node.name not in read
    ]
    if behind := [node.name for node in others if version.parse(node.kubelet_version) != cluster.final_target]:
        raise BadInput(f"every control plane goes before any kubelet, but this run leaves out {host_list(behind)}")


def node_upgrades(cluster: Cluster, progress: Mapping[str, Progress]) -> list[NodeUpgrade]:
    """Every control plane first; then their kubelets; then the workers."""
    target = cluster.target
    if target is None or not joined_hosts(cluster):
        return []
    if cluster.admin is None:
        raise BadInput(f"no host of this run may drain the nodes of {cluster.name}: include a control-plane host")
    control_planes = [host for host in joined_hosts(cluster) if host.node.role == "control_plane"]
    # An interrupted run continues where `apply` began.
    control_planes.sort(key=lambda host: ("apply" not in progress[host.name], not _serves(host, target)))
    stored = cluster.config.version if cluster.config else None
    applied = stored is not None and version.parse(stored.value) == target
    found = []
    for host in control_planes:
        steps = progress[host.name]
        applies = host is control_planes[0] and (not applied or steps.get("apply") == "begun")
        ran = not applies and _serves(host, target) and _kubeadm_ran(host, target, steps)
        if not ran or steps.get(CONTROL_PLANE) == "begun":
            found.append(NodeUpgrade(host, CONTROL_PLANE, None if ran else "apply" if applies else "node"))
    for host in (*control_planes, *(host for host in joined_hosts(cluster) if host.node.role == "worker")):
        steps = progress[host.name]
        if not _runs(host, target) or steps.get(KUBELET) == "begun":
            ran = host in control_planes or _kubeadm_ran(host, target, steps)
            found.append(NodeUpgrade(host, KUBELET, None if ran else "node"))
    return found


def why_not_restart(host: Host, empty_change_set: Callable[[Host], ChangeSet]) -> str | None:
    """Why the restart of the host's kubelet, the upgrade's last step there, would be refused."""
    target = host.cluster.target
    if target is None or host not in joined_hosts(host.cluster) or _runs(host, target):
        return None
    change_set = replace(empty_change_set(host), restarts={"kubelet"}, needs_drain=True)
    if not unsafe_restarts(change_set, ()) or change_set.original.lacks_something:
        return None  # the upgrade fetches a missing file and asks again
    # Where the pending edit is itself a fault, the advice must not be to restart the kubelet with it.
    return unsafe_restarts(change_set, judge_host(host))["kubelet"]


def _why_not(host: Host) -> str | None:
    node = host.node
    if not node.live:
        return "lockstep_root is set, and only a live host can be upgraded"
    if node.kubelet and node.kubelet.layout == "kubespray":
        return "kubespray manages this, so upgrade with its upgrade-cluster.yml, after lockstep.k8s.kubespray_preflight"
    if not (node.packages and {"kubeadm", "kubelet"} <= node.packages.installed.keys()):
        return "kubeadm and the kubelet are not both from packages, so kubeadm_upgrade cannot install new ones"
    return None


def _serves(host: Host, target: Version) -> bool:
    return host.cluster.api_servers.get(host.name) == target


def _runs(host: Host, target: Version) -> bool:
    running = host.node.kubelet.running if host.node.kubelet else None
    return host.kubelet_version == target and running is not None and version.parse(running.version) == target


def _kubeadm_ran(host: Host, target: Version, steps: Progress) -> bool:
    """If no step is recorded, any upgrade was made by hand, and it ended with the kubelet."""
    recorded = [steps[command] for command in ("apply", "node") if command in steps]
    return "done" in recorded if recorded else not steps and _runs(host, target)
