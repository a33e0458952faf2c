# SPDX-License-Identifier: GPL-3.0-or-later
"""The version skew between a host's kubelet and its control plane, and the version that the kubelet should have."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

from ..._base import version as _version
from ..._base.version import Version
from ..._data import skew as limits
from ..._model.fleet import Host


@dataclass(frozen=True)
class Skew:
    """A host has at most one kind of skew, so that one cause gives one finding."""

    kind: Literal["too-new", "too-old", "drift"]
    found: Version
    goal: Version
    only_running: bool = False  # the installed kubelet is better than the one that runs
    against: Version | None = None  # too-old: the version that it is too far behind
    allowed: int = 0  # too-old: how many minor versions it may be behind
    by: str = ""  # too-old: what sets the limit


def goal_of(host: Host) -> Version | None:
    """The oldest API server's version or, for a host that has not joined, the target if that is not newer."""
    if host.node.role == "etcd":  # its kubelet talks to no API server
        return None
    if host.node.kubeadm.joined:
        return host.cluster.version
    return min((version for version in (host.cluster.version, host.wanted.target) if version), default=None)


def running_version(host: Host) -> Version | None:
    kubelet = host.node.kubelet
    return _version.parse(kubelet.running.version) if kubelet and kubelet.running and host.node.kubeadm.joined else None


def skew_of(host: Host) -> Skew | None:
    goal, installed, running = goal_of(host), host.kubelet_version, running_version(host)
    if goal is None or installed is None:
        return None
    # kubeadm goes by what the running kubelet reports, and the next restart by what is installed.
    for found in (installed, running) if running else (installed,):
        if skew := outside_limits(host, found, goal):
            return replace(skew, only_running=found != installed)
    return Skew("drift", installed, goal) if installed != goal else None


def outside_limits(host: Host, found: Version, goal: Version) -> Skew | None:
    """Whether a kubelet of this version is too new or too old for the host's cluster and target."""
    if found.minor_version > (host.cluster.version or goal).minor_version:
        return Skew("too-new", found, goal)
    for against, allowed, by in _limits(host, found, goal):
        if against.minor - found.minor > allowed and found.minor_version < goal.minor_version:
            return Skew("too-old", found, goal, against=against, allowed=allowed, by=by)
    return None


def _limits(host: Host, found: Version, goal: Version) -> list[tuple[Version, int, str]]:
    cluster, target = host.cluster, host.wanted.target
    policy = limits.allowed_by_policy(found.minor_version)
    # Control planes are few, so this is no loop over the cluster.
    newest = max([goal, *cluster.api_servers.values()])
    today = [(newest, policy, "the skew policy")]
    if not host.node.kubeadm.joined:
        return [*today, (goal, limits.allowed_by_kubeadm(goal.minor_version), "kubeadm")]
    if target is None or target < goal:
        return today
    # A target further off is upgrade-path's finding; only the first step of the way counts here.
    step = target if target.minor <= goal.minor + 1 else Version(goal.major, goal.minor + 1)
    by_kubeadm = [] if cluster.half_done else [(step, limits.allowed_by_kubeadm(step.minor_version), "kubeadm")]
    return [*today, (step, policy, "the skew policy"), *by_kubeadm]
