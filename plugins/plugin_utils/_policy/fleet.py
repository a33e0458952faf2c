# SPDX-License-Identifier: GPL-3.0-or-later
"""Group nodes into clusters."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial

from .._base import imageref
from .._base import version as _version
from .._model.base import Setting
from .._model.fleet import Cluster, Host, Wanted
from .._model.kubeadm import StaticPod
from .._model.node import Node
from .._model.route import Step
from .aliases import HostInput, find_aliases
from .images.needed import release_of
from .joining import LOOPBACK
from .waivers import without_ambiguous_groups
from .wanted import set_target, wanted_of

NOT_JOINED = "not joined"


@dataclass
class Fleet:
    clusters: list[Cluster]
    others: list[Host]  # not read, not modelled, no Kubernetes host, or an alias of another host
    left_out: list[str]
    now: float
    notes: list[str] = field(default_factory=list)
    aliases: dict[str, str] = field(default_factory=dict)  # for each alias, the name that the host is judged under

    @property
    def judged(self) -> list[Host]:
        return [host for cluster in self.clusters for host in cluster.hosts]

    @property
    def hosts(self) -> list[Host]:
        return self.judged + self.others


def build_fleet(inputs: Iterable[HostInput], now: float, left_out: Sequence[str] = ()) -> Fleet:
    """`left_out` are hosts of the inventory that this run was told not to read."""
    inputs = sorted(inputs, key=lambda entry: entry[0].name)
    names = {*left_out, *(node.name for node, _ in inputs)}
    notes: list[str] = []
    inputs = [(node, without_ambiguous_groups(node.name, options, names, notes)) for node, options in inputs]
    aliases = find_aliases(inputs)
    by_alias: dict[str, list[HostInput]] = defaultdict(list)
    for node, options in inputs:
        if node.name in aliases:
            by_alias[aliases[node.name]].append((node, options))
            notes.append(
                f"{node.name} is the same host as {aliases[node.name]}. It is judged and changed once, "
                f"as {aliases[node.name]} and with that name's variables."
            )
    inputs = [(replace(node, role=None) if node.name in aliases else node, options) for node, options in inputs]
    nowhere = Cluster("", now=now)
    others = [Host(node, options, nowhere, Wanted()) for node, options in inputs if node.role is None]
    fleet = Fleet([], others, list(left_out), now, notes, aliases)
    unread = [*left_out, *(host.name for host in others if host.node.unreachable)]
    groups = _group([entry for entry in inputs if entry[0].role])
    for key, group in groups.items():
        name = _name(group)
        if any(cluster.name == name for cluster in fleet.clusters):
            name = f"{name} (CA {key[-8:]})"
        cluster = Cluster(name, left_out=unread, now=now, is_whole_run=len(groups) == 1)
        nodes = [node for node, _ in group]
        _describe(cluster, nodes)
        step = set_target(cluster, [*group, *(one for node in nodes for one in by_alias[node.name])], notes)
        _add_hosts(cluster, group, step)
        cluster.at_steps = _at_steps(cluster, group)
        if cluster.api is None and cluster.version and any(node.kubeadm.api for node, _ in group):
            notes.append(f"No host of {name} reached the API server: its version is that of the manifests.")
        fleet.clusters.append(cluster)
    return fleet


def _add_hosts(cluster: Cluster, group: list[HostInput], step: Step | None) -> None:
    release = cache(partial(release_of, nodes=[node for node, _ in group]))
    cluster.hosts = [
        Host(node, options, cluster, wanted_of(node, options, cluster, release, step)) for node, options in group
    ]
    admins = (host for host in cluster.hosts if host.node.kubeadm.api is cluster.api)
    cluster.admin = next(admins) if cluster.api and cluster.api.admin else None


def _at_steps(cluster: Cluster, group: list[HostInput]) -> list[Cluster]:
    """Today's cluster, once for each step ahead, with that step as its target. Each leads to those after it."""
    clusters: list[Cluster] = []
    for index, step in reversed(list(enumerate(cluster.steps_ahead))):
        at_step = replace(cluster, target=step.version, is_later_step=index > 0)
        _add_hosts(at_step, [(_at_step(node, step), options) for node, options in group], step)
        at_step.at_steps = clusters = [at_step, *clusters]
    return clusters


def _at_step(node: Node, step: Step) -> Node:
    """What a kubespray checkout would write holds only for the version that it installs."""
    if node.kubespray is None or node.kubespray.installs(step.version):
        return node
    return replace(node, kubespray=replace(node.kubespray, future=None))


def along_route(host: Host) -> list[Host]:
    """The host as it is judged for each step that is ahead. With only one step, that is the host itself."""
    return [cluster.by_name[host.name] for cluster in host.cluster.at_steps] or [host]


def joined_hosts(cluster: Cluster) -> list[Host]:
    """The hosts that are Nodes of the cluster, which a standalone etcd host never is."""
    return [host for host in cluster.hosts if host.node.kubeadm.joined and host.node.role != "etcd"]


def _group(inputs: list[HostInput]) -> dict[str, list[HostInput]]:
    groups: dict[str, list[HostInput]] = {}
    loose = []
    for entry in inputs:
        kubeadm = entry[0].kubeadm
        if kubeadm.ca and (kubeadm.joined or kubeadm.pod("kube-apiserver")):
            groups.setdefault(kubeadm.ca, []).append(entry)
        else:
            loose.append(entry)
    servers = {node.kubeadm.server: ca for ca, group in groups.items() for node, _ in group if node.kubeadm.server}
    only = next(iter(groups)) if len(groups) == 1 else None
    for entry in loose:
        kubeadm = entry[0].kubeadm
        given = kubeadm.given if entry[0].role == "control_plane" and not kubeadm.joined else None
        founds_its_own = bool(given and given.version and not kubeadm.server)
        elsewhere = kubeadm.server if kubeadm.joined else None
        home = servers.get(kubeadm.server or "") or (None if founds_its_own else only)
        groups.setdefault(home or elsewhere or NOT_JOINED, []).append(entry)
    return groups


def _name(group: list[HostInput]) -> str:
    # A control plane's kubelet may talk to its own API server, and kubespray's workers to a local proxy.
    servers = Counter(node.kubeadm.server for node, _ in group if node.kubeadm.server and node.kubeadm.joined)
    if not servers:
        return next((node.name for node, _ in group if node.kubeadm.joined), NOT_JOINED)
    return min(servers, key=lambda server: (server.startswith(LOOPBACK), -servers[server], server))


def _describe(cluster: Cluster, nodes: list[Node]) -> None:
    views = [node.kubeadm.api for node in nodes if node.kubeadm.api and node.kubeadm.api.version]
    cluster.api = max(views, key=lambda view: (view.admin, view.stored is not None), default=None)
    pods = {node.name: pod for node in nodes if (pod := node.kubeadm.pod("kube-apiserver"))}
    cluster.api_servers = {name: version for name, pod in pods.items() if (version := _version_of(pod))}
    answered = [version for view in views if (version := _version.parse(view.version))]
    cluster.version = min([*cluster.api_servers.values(), *answered], default=None)

    cluster.config = cluster.api.stored if cluster.api else None
    if cluster.config is None and not any(node.kubeadm.joined for node in nodes):
        files = [node.kubeadm.given for node in nodes if node.kubeadm.given]
        cluster.config = max(files, key=lambda file: bool(file.version or file.repository), default=None)
    in_manifests = (repository for pod in pods.values() if (repository := repository_of(pod)))
    cluster.repository = (cluster.config.repository if cluster.config else None) or next(in_manifests, None)


def _version_of(pod: StaticPod) -> _version.Version | None:
    image = imageref.parse(pod.image.value) if pod.image else None
    # kubeadm writes the `+` of a version as `_`, which a tag may hold.
    return _version.parse(image.tag.replace("_", "+")) if image and image.tag else None


def repository_of(pod: StaticPod) -> Setting | None:
    if pod.image is None or imageref.parse(pod.image.value) is None or "/" not in pod.image.value:
        return None
    return Setting(pod.image.value.rpartition("/")[0], pod.image.source)
