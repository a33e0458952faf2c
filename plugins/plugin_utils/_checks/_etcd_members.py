# SPDX-License-Identifier: GPL-3.0-or-later
"""etcd's members as all hosts see them, and the part of `cluster-unhealthy` that judges their health."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from .._fixes.diagnostic import ON_A_TREE, Diagnostic, Severity, Skip
from .._model.etcd import Etcd, EtcdMember
from .._model.fleet import Cluster, Host

_NOT_COLLECTED = Skip("the saved report does not have etcd's members")
_LOG = "etcd's log (`crictl logs`, or `journalctl -u etcd`)"
_GONE = ("down", "unstarted")


@dataclass
class UnhealthyMember:
    """A member that some host does not find healthy."""

    member: EtcdMember
    host: Host | None  # the host of this run that it belongs on
    node: str | None  # and that host's Node, in this run or not
    seen_from: list[Host] = field(default_factory=list)
    healthy_for_others: bool = False

    @property
    def dead(self) -> bool:
        return self.member.state in _GONE and not self.healthy_for_others and not self.member.learner


@dataclass
class EtcdHealth:
    views: dict[Host, Etcd]
    unhealthy: list[UnhealthyMember]
    quorum_lost: bool

    @property
    def dead_nodes(self) -> set[str]:
        """The Nodes of dead members. The member's finding covers their other faults too."""
        return {one.node for one in self.unhealthy if one.dead and one.node}

    def explains(self, host: Host) -> bool:
        """Whether a member's finding says why this host's API server fails."""
        corrupt = any("CORRUPT" in (one.member.alarms or ()) for one in self.unhealthy)
        return (
            self.quorum_lost
            or corrupt
            or any(one.host is host and (one.dead or one.member.state == "unhealthy") for one in self.unhealthy)
        )


def members(cluster: Cluster) -> list[tuple[Host, EtcdMember]]:
    """Each member once, with the host that knows most of it: its own, or else one that asked for its quota."""
    seen = [(host, member) for host in cluster.hosts if host.node.etcd for member in host.node.etcd.members]
    seen.sort(key=lambda pair: (pair[1].quota is None, not pair[1].own, pair[1].alarms is None))
    best: dict[str, tuple[Host, EtcdMember]] = {}
    for host, member in seen:
        best.setdefault(_key(member), (host, member))
    return sorted(best.values(), key=lambda pair: pair[1].name)


def alarms(cluster: Cluster) -> list[str]:
    return sorted({alarm for _, member in members(cluster) for alarm in member.alarms or ()})


def not_collected(cluster: Cluster) -> Iterator[Skip]:
    """For the checks of etcd's alarms and size. `cluster-unhealthy` reports a member that does not answer."""
    planes = [host.node for host in cluster.hosts if host.node.role != "worker"]
    if any(not node.live for node in planes):
        yield ON_A_TREE
    elif any(
        node.etcd is None or any(one.state == "healthy" and one.alarms is None for one in node.etcd.members)
        for node in planes
    ):
        yield Skip("the saved report does not have etcd's alarms and size")


def etcd_health(cluster: Cluster) -> EtcdHealth:
    views = {host: host.node.etcd for host in cluster.hosts if host.node.etcd and host.node.role != "worker"}
    seen = [(host, member) for host, view in views.items() for member in view.members]
    healthy = {_key(member) for _, member in seen if member.state == "healthy"}
    unhealthy: dict[tuple[str, str], UnhealthyMember] = {}
    for observer, member in seen:
        if member.state != "healthy":
            new = UnhealthyMember(
                member, *_host_and_node(cluster, views, member), healthy_for_others=_key(member) in healthy
            )
            unhealthy.setdefault((_key(member), member.state), new).seen_from.append(observer)
    voters = {_key(member) for _, member in seen if not member.learner}
    dead = [one for one in unhealthy.values() if one.dead]
    return EtcdHealth(views, list(unhealthy.values()), quorum_lost=bool(dead) and 2 * len(dead) >= len(voters))


def etcd_verdicts(cluster: Cluster, health: EtcdHealth, reported: set[str]) -> Iterator[Diagnostic | Skip]:
    """`reported` are the hosts that have a finding on their API server already, so a silent etcd adds nothing."""
    if any(host.node.live and host.node.etcd is None and host.node.role != "worker" for host in cluster.hosts):
        yield _NOT_COLLECTED
    by_reason: dict[str | None, list[UnhealthyMember]] = {}
    for one in health.unhealthy:
        if one.member.alarms:
            continue  # etcd-alarm reports it
        if one.member.state != "unhealthy" or one.member.learner:
            yield _not_serving(one, health.quorum_lost)
        elif not health.quorum_lost:
            by_reason.setdefault(one.member.reason, []).append(one)
    for reason, group in by_reason.items():
        names = ", ".join(one.member.name for one in group)
        yield Diagnostic(
            "blocker",
            f"the etcd members {names} are unhealthy" if group[1:] else f"the etcd member {names} is unhealthy",
            f"See why with `etcdctl endpoint health --cluster` and {_LOG}.",
            found=reason,
            hosts=tuple(dict.fromkeys((one.host or one.seen_from[0]).name for one in group)),
        )
    for host, view in health.views.items():
        if not view.error or host.name in reported or any(one.host is host for one in health.unhealthy):
            continue
        if view.own_down:
            yield Diagnostic(
                "blocker", "this host's etcd member is down", f"Look at {_LOG}.", view.error, hosts=(host.name,)
            )
        else:
            remedy = "Try `etcdctl member list` on this host, with the endpoints and certificates in its manifests."
            yield Diagnostic("unknown", "etcd's members could not be listed", remedy, view.error, hosts=(host.name,))


def _not_serving(one: UnhealthyMember, quorum_lost: bool) -> Diagnostic:
    member = one.member
    subject = f"the etcd {'learner' if member.learner else 'member'} {member.name or member.id}"
    # A learner has no vote, and kubeadm's upgrade does not ask it.
    severity: Severity = "warning" if member.learner else "unknown" if member.state == "unknown" else "blocker"
    if one.healthy_for_others or member.state == "unknown":
        remedy = "Let this host reach the member's client port, with certificates that both sides accept."
        hosts = tuple(host.name for host in one.seen_from)
        return Diagnostic(severity, f"{subject} cannot be reached from this host", remedy, member.reason, hosts=hosts)
    summary = f"{subject} {'never started' if member.state == 'unstarted' else f'is {member.state}'}"
    remedy = (
        f"Bring it back: look at {_LOG} on its host. If it is gone for good, run "
        f"`etcdctl member remove {member.id or 'ID'}`: deleting its Node does not remove it."
    )
    if quorum_lost and not member.learner:
        summary += ", and etcd has no quorum"
        remedy = (
            f"Bring it back: look at {_LOG} on its host. `etcdctl member remove` needs a quorum; "
            "if most members are gone for good, restore a snapshot."
        )
    return Diagnostic(severity, summary, remedy, member.reason, hosts=((one.host or one.seen_from[0]).name,))


def _key(member: EtcdMember) -> str:
    return member.id or member.name


def _host_and_node(cluster: Cluster, views: dict[Host, Etcd], member: EtcdMember) -> tuple[Host | None, str | None]:
    """kubeadm names a member after its Node. A host whose member is down knows only its own peer URLs."""
    addresses = {urlsplit(url).hostname for url in member.peer_urls}
    nodes = (cluster.api.nodes if cluster.api else None) or []
    name = next((node.name for node in nodes if addresses & {node.name, *node.addresses}), member.name)
    for host, view in views.items():
        own = any(one.own and _key(one) == _key(member) for one in view.members)
        if own or set(view.own_peer_urls) & set(member.peer_urls):
            return host, host.node.kubeadm.node_name
    return next((host for host in views if host.node.kubeadm.node_name == name), None), name or None
