# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `cluster-unhealthy`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from .._base import version
from .._data.facts import holds
from .._fixes.diagnostic import ON_A_TREE, Diagnostic, Severity
from .._model.base import Source
from .._model.fleet import Cluster, Host
from .._model.kubeadm import CONTROL_PLANE, MANIFESTS, Api, ApiNode
from .._policy.fleet import joined_hosts
from ._api import some, unanswered, unread
from ._etcd_members import EtcdHealth, etcd_health, etcd_verdicts
from ._registry import Verdicts, check

_LOOK = "Look at `crictl ps -a`, the container's log and `journalctl -u kubelet` on this host."
# A container that is merely starting, or ended once when its API server restarted, is not stuck.
_STUCK = ("ErrImagePull", "ImagePullBackOff", "InvalidImageName", "CreateContainerError", "CreateContainerConfigError")
_CRASHING = ("CrashLoopBackOff", "Error", "OOMKilled", "RunContainerError", "StartError")
_ADDONS = {"kube-proxy": "kube-proxy", "kube-dns": "CoreDNS"}  # by the label k8s-app


@check("cluster-unhealthy", severities=("blocker", "warning", "unknown"), scope="cluster")
def cluster_unhealthy(cluster: Cluster) -> Verdicts:
    """An API server or an etcd member is unhealthy, a control-plane pod cannot run, or a Node is not Ready.

    kubeadm upgrades only a healthy control plane, and first runs a Job to verify that. With one etcd member down, a
    restart of another can lose the quorum. A worker that is not Ready cannot be drained cleanly. A pod of
    kube-proxy or CoreDNS that keeps crashing, or gets no network, is a warning: their rollout would not finish.

    Fix: repair the component first. Remove an etcd member that is gone for good with `etcdctl member remove`; deleting
    its Node does not remove it. While the API server is down, the other checks judge from the files alone.
    """
    hosts = joined_hosts(cluster)
    etcd = etcd_health(cluster)
    unreached = [diagnostic for host in hosts for diagnostic in _api_server(host, etcd)]
    yield from (diagnostic for host in hosts for diagnostic in _manifests(host))
    yield from etcd_verdicts(cluster, etcd, {name for diagnostic in unreached for name in diagnostic.hosts})
    yield from unreached
    yield from _credentials(cluster, hosts)
    if any(not host.node.live for host in hosts):
        yield ON_A_TREE
    views = [view for host in hosts if (view := host.node.kubeadm.api)]
    listed = cluster.api.nodes if cluster.api else None
    askers = [host for host in hosts if host.node.role == "control_plane"] or hosts
    if listed is None and any(host.node.kubeadm.api and not host.node.kubeadm.api.problem for host in askers):
        yield unanswered(cluster, "the Nodes")
    nodes = listed if listed is not None else [view.own_node for view in views if view.own_node]
    by_node = {host.node.kubeadm.node_name or host.name: host for host in hosts}
    yield from _not_ready(cluster, [node for node in nodes if node.name not in etcd.dead_nodes], by_node)
    yield from unread(cluster.admin, "the pods of the control plane", "pods")
    yield from _pods(cluster, by_node, etcd.dead_nodes)
    yield from _addons(cluster, {node.name for node in nodes if node.ready})
    yield from _no_room(cluster, listed or [])


def _manifests(host: Host) -> Iterator[Diagnostic]:
    kubeadm = host.node.kubeadm
    for pod in kubeadm.pods:
        if pod.problem:
            severity: Severity = "blocker" if pod.problem.certain else "unknown"
            remedy = "Correct the manifest, or write it again with `kubeadm init phase`."
            yield Diagnostic(severity, pod.problem.message, remedy, source=pod.problem.source, hosts=(host.name,))
    if not kubeadm.api or not any(kubeadm.pod(name) for name in CONTROL_PLANE):
        return
    for name in CONTROL_PLANE:
        found, path = kubeadm.pod(name), f"{MANIFESTS}/{name}.yaml"
        if found is None or (found.source.file.startswith(f"{MANIFESTS}/") and found.source.file != path):
            remedy = "Put it back, or write it again with `kubeadm init phase control-plane`."
            yield Diagnostic("blocker", f"{name}.yaml is missing", remedy, source=Source(path), hosts=(host.name,))


def _api_server(host: Host, etcd: EtcdHealth) -> Iterator[Diagnostic]:
    api = host.node.kubeadm.api
    if api is None:
        return
    own = api.own_server
    as_without_etcd = own.down or any(name.startswith("etcd") for name in own.failing) if own else api.problem
    if not (as_without_etcd and etcd.explains(host)):
        yield from _reach(host, api)


def _reach(host: Host, api: Api) -> Iterator[Diagnostic]:
    own, here = api.own_server, (host.name,)
    files_only = "; only the files were judged" if api.problem else ""
    if own and own.down:
        yield Diagnostic("blocker", f"this host's API server is down{files_only}", _LOOK, found=own.error, hosts=here)
    elif own and own.failing:
        etcd = any(name.startswith("etcd") for name in own.failing)
        summary = "the API server finds etcd unhealthy" if etcd else "this host's API server is not ready"
        yield Diagnostic("blocker", summary + files_only, _LOOK, found=f"failing: {some(own.failing)}", hosts=here)
    elif api.problem:
        # A control plane that cannot reach the cluster's address cannot run kubeadm either.
        severity: Severity = "blocker" if api.down and host.node.role == "control_plane" else "unknown"
        remedy = f"Try `kubectl --kubeconfig {api.kubeconfig} get --raw /readyz` on this host, "
        remedy += "and check the load balancer, if there is one."
        yield Diagnostic(
            severity, f"the API server was not reached{files_only}", remedy, api.problem.message, hosts=here
        )
    elif own and own.error:
        yield Diagnostic(
            "unknown", "the health of this host's API server is not known", _LOOK, found=own.error, hosts=here
        )
    elif own:
        yield from _stale(host, own.version)


def _credentials(cluster: Cluster, hosts: list[Host]) -> Iterator[Diagnostic]:
    views = {host: api for host in hosts if (api := host.node.kubeadm.api) and not api.problem}
    planes = {host: api for host, api in views.items() if host.node.role == "control_plane"}
    named = [host for host in planes if host.options.kubeconfig]
    if named and not any(api.kubeconfig == host.options.kubeconfig for host, api in views.items()):
        problem = planes[named[0]].admin_problem
        remedy = "Correct lockstep_kubeconfig, which is a path on a control-plane host."
        summary = problem.message if problem else "lockstep_kubeconfig could not be used"
        yield Diagnostic("unknown", summary, remedy, hosts=tuple(host.name for host in named))
    for host, api in planes.items():
        # certificate-expiry names the usual cause.
        expired = any(one.not_after < cluster.now for one in host.node.kubeadm.certificates)
        if cluster.target and not api.admin and not host.options.kubeconfig and not expired:
            yield Diagnostic(
                "blocker",
                "kubeadm needs admin.conf on a control-plane host, and it is missing or refused",
                "Write it again with `kubeadm init phase kubeconfig admin`.",
                found=api.admin_problem.message if api.admin_problem else None,
                source=Source("/etc/kubernetes/admin.conf"),
                hosts=(host.name,),
            )


def _stale(host: Host, answered: str | None) -> Iterator[Diagnostic]:
    running, written = version.parse(answered), host.cluster.api_servers.get(host.name)
    if running and written and running != written and not host.node.kubeadm.duplicates:
        summary = f"the API server runs {running}, but its manifest says {written}"
        yield Diagnostic("blocker", summary, _LOOK, found=str(running), expected=str(written), hosts=(host.name,))


def _primary(cluster: Cluster) -> tuple[str, ...]:
    """A Node that is not a host of this run is reported on the host that listed it."""
    return (cluster.admin.name,) if cluster.admin else ()


def _not_ready(cluster: Cluster, nodes: list[ApiNode], by_node: dict[str, Host]) -> Iterator[Diagnostic]:
    """Each host has a diagnostic of its own, because a restart can help only that host."""
    outside: dict[bool, list[str]] = {}
    for node in (node for node in nodes if not node.ready):
        if host := by_node.get(node.name):
            diagnostic = _node_not_ready(node.control_plane or host.node.role == "control_plane", "the {} is not Ready")
            yield replace(diagnostic, hosts=(host.name,), restart_may_cure=True)
        else:
            outside.setdefault(node.control_plane, []).append(node.name)
    for control_plane, names in outside.items():
        diagnostic = _node_not_ready(control_plane, "a {} outside this run is not Ready")
        yield replace(diagnostic, found=some(names), hosts=_primary(cluster))


def _node_not_ready(control_plane: bool, summary: str) -> Diagnostic:
    remedy = "See why with `kubectl describe node`, and `journalctl -u kubelet` on it. Delete a Node that is gone"
    if control_plane:
        remedy += ", after `etcdctl member remove` for its etcd member."
        return Diagnostic("blocker", summary.format("control-plane Node"), remedy)
    return Diagnostic("warning", summary.format("Node"), f"{remedy}.")


def _pods(cluster: Cluster, by_node: dict[str, Host], explained: set[str]) -> Iterator[Diagnostic]:
    for pod in (cluster.api.pods or []) if cluster.api else []:
        stuck = pod.stopped in _STUCK or (pod.stopped in _CRASHING and pod.restarts > 1)
        if not stuck or pod.node in explained or pod.component in _ADDONS:
            continue
        host = by_node.get(pod.node or "")
        own = host.node.kubeadm.api.own_server if host and host.node.kubeadm.api else None
        # The API server was asked directly, and that answer is newer than its pod's status.
        if own and (own.down or own.failing or (own.version and pod.component == "kube-apiserver")):
            continue
        yield Diagnostic(
            "blocker",
            f"{pod.component} does not run" + ("" if host else f" on the Node {pod.node}"),
            _LOOK,
            found=pod.stopped,
            hosts=(host.name,) if host else _primary(cluster),
        )


def _addons(cluster: Cluster, ready: set[str]) -> Iterator[Diagnostic]:
    """Only pods that have had time to start are listed. A Node that is not Ready has its own finding."""
    for label, name in _ADDONS.items():
        stuck = [
            f"{pod.node} ({pod.stopped})"
            for pod in (cluster.api.pods or [] if cluster.api else [])
            if pod.component == label and pod.node in ready
            if pod.stopped in (*_STUCK, "ContainerCreating") or (pod.stopped == "CrashLoopBackOff" and pod.restarts > 1)
        ]
        if stuck:
            remedy = f"See why with `kubectl -n kube-system describe pods -l k8s-app={label}`."
            yield Diagnostic("warning", f"a pod of {name} does not run", remedy, some(stuck), hosts=_primary(cluster))


def _no_room(cluster: Cluster, nodes: list[ApiNode]) -> Iterator[Diagnostic]:
    """kubeadm skips its Job when every Node is cordoned, but it does not look at taints."""
    if not holds("kubeadm", "runs_health_check_job", cluster.target) or cluster.half_done:
        return
    open_nodes = [node for node in nodes if not node.cordoned]
    if any(node.ready for node in open_nodes) and not any(node.schedulable for node in open_nodes):
        yield Diagnostic(
            "blocker",
            "no Node can run kubeadm's health-check Job: all are tainted or cordoned",
            "Remove the taints of one Node for the upgrade, or pass --ignore-preflight-errors=CreateJob.",
            hosts=_primary(cluster),
        )
