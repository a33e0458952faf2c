# SPDX-License-Identifier: GPL-3.0-or-later
"""Drain a node through kubectl, and lift only a cordon of our own. This runs on a control-plane host."""

import re
import time
from typing import TYPE_CHECKING, List, Optional
from urllib.parse import quote

from .._cluster import _apiedit, _kube
from .._cluster._cordon import ANNOTATION, MANAGER, is_ours
from .._common import _hangup, _process
from .._common._polling import attempts
from .._common._process import NodeError
from .._common._reply import reply
from .._common._types import Json
from . import _verify

if TYPE_CHECKING:
    from .._common._protocol import DrainRequest, NodeRequest, Reply, UncordonRequest


DRAIN_SECONDS = 300
READY_SECONDS = 300
# kubectl runs in slices, since a node can stop being Ready while its pods are waited for.
SLICE_SECONDS = 15
NAMED = 10

_LEASES = "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/"
_BUDGET = re.compile(r'evicting pods/"([^"]+)" -n "([^"]+)".*disruption budget')
_OUT_OF_TIME = re.compile(r"global timeout reached|context deadline|timed out waiting")
_API_AWAY = re.compile(
    r"connection (?:to the server .*)?(?:refused|reset)|Unable to connect|ServiceUnavailable|unexpected EOF|etcdserver:"
)


def drain(request: "DrainRequest") -> "Reply":
    """Cordon the Node and evict its pods. If that is blocked, lift the cordon again."""
    node, check = Node(request), request.get("check", False)
    try:
        if not _process.which("kubectl"):
            raise NodeError("kubectl is not installed on the control-plane host")
        inherited = is_ours(node.read())
    except NodeError as error:
        return reply("restored", f"Cannot drain {node.name}: {error}. Nothing was changed.")
    try:
        with _hangup.watching():
            if not check:
                node.cordon()
            warnings = _evict(node, request)
    except _process.Interrupted:
        return _give_up(node, "the run was interrupted", check, inherited)
    except NodeError as error:
        return _give_up(node, str(error), check, inherited)
    return reply("repaired", f"{'Would drain' if check else 'Drained'} {node.name}.", warnings)


def uncordon(request: "UncordonRequest") -> "Reply":
    """Wait until the Node is Ready, at the kubelet "version" if one is given, then lift our cordon."""
    node = Node(request)
    if request.get("check"):
        return reply("repaired", f"Would uncordon {node.name}, unless somebody else had cordoned it.")
    try:
        _wait_until_ready(node, request.get("version"), request.get("timeout") or READY_SECONDS)
        lifted = node.lift()
    except NodeError as error:
        return reply("failed", f"{node.name} is left cordoned: {error}. The next reconcile lifts our cordon.")
    if lifted:
        return reply("repaired", f"Uncordoned {node.name}.")
    return reply("unchanged", f"{node.name} has no cordon of ours.")


class Node:
    def __init__(self, request: "NodeRequest") -> None:
        self.name: str = request["node"]
        self.kubeconfig: str = request.get("kubeconfig") or _kube.ADMIN_CONF
        self._path = "/api/v1/nodes/" + quote(self.name, safe="")

    def read(self) -> Json:
        return _apiedit.with_retries(self.kubeconfig, lambda client: client.get(self._path))

    def lease_renewed(self) -> str:
        """When the kubelet last renewed its Lease, by the node's clock. It does so every 10 s."""
        path = _LEASES + quote(self.name, safe="")
        return str(_apiedit.with_retries(self.kubeconfig, lambda client: client.get(path))["spec"].get("renewTime"))

    def items(self, path: str) -> List[Json]:
        return _apiedit.with_retries(self.kubeconfig, lambda client: list(client.items(path)))

    def cordon(self) -> None:
        def work(client: _kube.Client) -> None:
            found = client.get(self._path)
            if not found["spec"].get("unschedulable"):
                self._patch(client, found, "true", {"unschedulable": True})

        _apiedit.with_retries(self.kubeconfig, work)

    def lift(self) -> bool:
        def work(client: _kube.Client) -> bool:
            found = client.get(self._path)
            ours = is_ours(found)
            if ANNOTATION in found["metadata"].get("annotations", {}):
                self._patch(client, found, None, {"unschedulable": None} if ours else {})
            return ours

        return _apiedit.with_retries(self.kubeconfig, work)

    def _patch(self, client: _kube.Client, found: Json, annotation: Optional[str], spec: Json) -> None:
        """The annotation and the cordon change in one write, so no crash can separate them."""
        metadata = {"resourceVersion": found["metadata"]["resourceVersion"], "annotations": {ANNOTATION: annotation}}
        client.patch(f"{self._path}?fieldManager={MANAGER}", {"metadata": metadata, "spec": spec})


def _evict(node: Node, request: "DrainRequest") -> List[str]:
    """Return warnings, or raise NodeError with what blocks the drain."""
    seconds = request.get("timeout") or DRAIN_SECONDS
    deadline = time.monotonic() + seconds
    while True:
        ready = _kube.is_ready(node.read())
        limit = max(2, min(SLICE_SECONDS if ready else 3, int(deadline - time.monotonic())))
        argv = ["kubectl", "--kubeconfig", node.kubeconfig, "drain", node.name, "--ignore-daemonsets"]
        argv += [*(request.get("options") or []), f"--timeout={limit}s"]
        result = _process.run(argv + ["--dry-run=server"] * bool(request.get("check")), limit + 60)
        if result.status == 0:
            return []
        if not (result.status == _process.TIMED_OUT or _OUT_OF_TIME.search(result.err) or _API_AWAY.search(result.err)):
            raise NodeError(_refusal(result))
        if request.get("check") and not _BUDGET.search(result.err):
            return [f"kubectl's dry run did not end within {limit} s, so the drain may yet be blocked."]
        pods = _pods_to_evict(node)
        if not ready and all("deletionTimestamp" in pod["metadata"] for pod in pods):
            return [f"{node.name} is not Ready, so its pods were evicted but may still be running there."]
        if request.get("check") or time.monotonic() > deadline:
            raise NodeError(_blockers(node, pods, result, seconds))


def _refusal(result: _process.Result) -> str:
    """kubectl says twice which pods need --force or --delete-emptydir-data; its last lines are the clear ones."""
    lines = [
        re.sub("^(?:cannot delete )+", "cannot delete ", line.strip())
        for line in result.err.splitlines()
        if line.startswith("cannot delete ")
    ]
    if not lines:
        return result.stderr_summary
    pods = "; ".join(line[:500] for line in dict.fromkeys(lines))
    return f"{pods}. Move those pods, or put kubectl's flag for them in lockstep_drain_options"


def _pods_to_evict(node: Node) -> List[Json]:
    return [
        pod
        for pod in node.items("/api/v1/pods?fieldSelector=" + quote("spec.nodeName=" + node.name, safe=""))
        if "kubernetes.io/config.mirror" not in pod["metadata"].get("annotations", {})
        and not any(owner["kind"] == "DaemonSet" for owner in pod["metadata"].get("ownerReferences", []))
    ]


def _blockers(node: Node, pods: List[Json], result: _process.Result, seconds: int) -> str:
    held = {f"{namespace}/{name}" for name, namespace in _BUDGET.findall(result.err)}
    blocked = [pod for pod in pods if _name(pod) in held]
    if not blocked:
        return f"after {seconds} s it still has {_some([_name(pod) for pod in pods]) or 'pods'}"
    try:
        budgets = node.items("/apis/policy/v1/poddisruptionbudgets")
    except NodeError:  # before 1.21, or for credentials that may not list them
        budgets = []
    names = [_name(budget) for budget in budgets if any(_covers(budget, pod) for pod in blocked)]
    budget = f"the disruption budget {_some(names)}" if names else "a disruption budget"
    return f"{budget} allows no eviction of {_some([_name(pod) for pod in blocked])}"


def _covers(budget: Json, pod: Json) -> bool:
    selector, labels = budget["spec"].get("selector"), pod["metadata"].get("labels", {})
    if selector is None or budget["metadata"]["namespace"] != pod["metadata"]["namespace"]:
        return False
    for rule in selector.get("matchExpressions", []):
        found = labels.get(rule["key"]) in rule["values"] if rule.get("values") else rule["key"] in labels
        if found != (rule["operator"] in ("In", "Exists")):
            return False
    return all(labels.get(key) == value for key, value in selector.get("matchLabels", {}).items())


def _name(item: Json) -> str:
    return f"{item['metadata']['namespace']}/{item['metadata']['name']}"


def _some(names: List[str]) -> str:
    return ", ".join(sorted(names)[:NAMED]) + (f" and {len(names) - NAMED} more" if len(names) > NAMED else "")


def _give_up(node: Node, reason: str, check: bool, inherited: bool) -> "Reply":
    if check:
        return reply("restored", f"The drain of {node.name} would be blocked: {reason}. Nothing was changed.")
    blocked = f"The drain of {node.name} is blocked: {reason}."
    if inherited:  # that run may have left the node half-way
        return reply("failed", f"{blocked} It is left cordoned, as an earlier run left it.")
    try:
        lifted = node.lift()
    except NodeError as error:
        return reply("failed", f"{blocked} It is left cordoned: {error}.")
    cordon = "It is uncordoned again" if lifted else "It has no cordon of ours"
    return reply("restored", f"{blocked} {cordon}, and nothing was changed on it, but other pods may have moved.")


def _wait_until_ready(node: Node, version: Optional[str], seconds: int) -> None:
    """A Node stays Ready for most of a minute after its kubelet has died, so the kubelet must be heard from anew.

    A new version shows that the status is the new kubelet's. Otherwise a second renewal gives it time to post one.
    """
    renewals = set()
    for _ in attempts(seconds, pause=1):
        renewals.add(node.lease_renewed())
        found = node.read()
        running = found.get("status", {}).get("nodeInfo", {}).get("kubeletVersion", "")
        if version and _verify.release(running) != _verify.release(version):
            reason = f"its kubelet reports {running} and not {version}"
        elif not _kube.is_ready(found):
            reason = "it is not Ready"
        elif len(renewals) <= (1 if version else 2):
            reason = "its kubelet has not renewed its Lease"
        else:
            return
    raise NodeError(f"after {seconds} s, {reason}")
