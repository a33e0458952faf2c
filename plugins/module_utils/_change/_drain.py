# SPDX-License-Identifier: GPL-3.0-or-later
"""Drain a node through kubectl, and lift only a cordon of our own. This runs on a control-plane host."""

import contextlib
import re
import time
from typing import TYPE_CHECKING, List, Optional
from urllib.parse import quote

from .._cluster import _apiedit, _drain_rules, _evictions, _kube
from .._cluster._cordon import ANNOTATION, MANAGER, is_ours
from .._common import _hangup, _process
from .._common._polling import attempts
from .._common._process import NodeError
from .._common._reply import reply
from .._common._types import Json
from . import _verify

if TYPE_CHECKING:
    from .._common._protocol import DrainRequest, DrainWait, NodeRequest, Reply, UncordonRequest


DRAIN_SECONDS = 300
READY_SECONDS = 300
# kubectl runs in slices, since a node can stop being Ready while its pods are waited for.
SLICE_SECONDS = 15
NAMED = 10

_LEASES = "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/"
_DENIED = re.compile(r"""admission webhook "[^"]+" denied|\w*[Pp]olicy '[^']+' (?:with binding '[^']+' )?denied""")
_OUT_OF_TIME = re.compile(r"global timeout reached|context deadline|timed out waiting")
_API_AWAY = re.compile(
    r"connection (?:to the server .*)?(?:refused|reset)|Unable to connect|ServiceUnavailable|unexpected EOF|etcdserver:"
)


def drain(request: "DrainRequest") -> "Reply":
    """Cordon the Node and evict its pods. If that is blocked, lift the cordon again.

    A reply with "wait" says what the drain waits for, and the controller sends that back to go on.
    """
    node, check, options = Node(request), request.get("check", False), request.get("options") or []
    try:
        if not _process.which("kubectl"):
            raise NodeError("kubectl is not installed on the control-plane host")
        wait = request.get("wait") or {"since": time.monotonic(), "inherited": is_ours(node.read()), "reason": ""}
    except NodeError as error:
        return reply("restored", f"Cannot drain {node.name}: {error}. Nothing was changed.")
    try:
        with _hangup.watching():
            if not (check or wait["reason"]):
                # kubectl finds some of these only once it has evicted other pods.
                final = [one for one in _obstacles(node, options) if not _drain_rules.RULES[one["cause"]].waits]
                if final:
                    raise NodeError(_explain(final))
                node.cordon()
            warnings = _predict(node, options) if check else _evict(node, request, wait)
    except _process.Interrupted:
        return _give_up(node, "the run was interrupted", check, wait["inherited"])
    except NodeError as error:
        return _give_up(node, str(error), check, wait["inherited"])
    if warnings is None:
        return {**reply("unchanged", f"The drain of {node.name} is waiting: {wait['reason']}."), "wait": wait}
    return reply("repaired", f"{'Would drain' if check else 'Drained'} {node.name}.", warnings)


def uncordon(request: "UncordonRequest") -> "Reply":
    """Wait until the Node is Ready, at the kubelet "version" if one is given, then lift our cordon."""
    node = Node(request)
    if request.get("check"):
        return reply("repaired", f"Would uncordon {node.name}, unless somebody else had cordoned it.")
    try:
        seconds = request.get("timeout") or READY_SECONDS
        _wait_until_ready(node, request.get("version"), seconds, request.get("restarted", False))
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

    def pods(self, options: List[str]) -> List[_evictions.Pod]:
        selectors = {self.name: _drain_rules.pod_selector(options)}
        return _apiedit.with_retries(self.kubeconfig, lambda client: list(_evictions.pods_to_evict(client, selectors)))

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


def _predict(node: Node, options: List[str]) -> List[str]:
    """Return warnings, or raise NodeError with what would block the drain."""
    ready = _kube.is_ready(node.read())
    found = [one for one in _obstacles(node, options) if ready or one["cause"] != "terminating"]
    certain = [one for one in found if one["cause"] not in ("postponed", "unanswered")]
    if certain:
        raise NodeError(_explain(certain))
    result = _kubectl(node, [*options, "--dry-run=client"], SLICE_SECONDS)
    if result.status:
        raise NodeError(_complaint(result))
    return [f"The drain may yet be blocked: {_explain(found)}."] if found else []


def _evict(node: Node, request: "DrainRequest", wait: "DrainWait") -> Optional[List[str]]:
    """Return warnings, or raise NodeError with what blocks the drain. None: `wait` has a new reason to be shown."""
    options, seconds = request.get("options") or [], request.get("timeout") or DRAIN_SECONDS
    while True:
        ready = _kube.is_ready(node.read())
        left = int(wait["since"] + seconds - time.monotonic())
        result = _kubectl(node, options, max(2, min(SLICE_SECONDS if ready else 3, left)))
        if result.status == 0:
            return []
        if not (result.status == _process.TIMED_OUT or _OUT_OF_TIME.search(result.err) or _API_AWAY.search(result.err)):
            raise NodeError(_explain(_obstacles(node, options)) or _complaint(result))
        pods = node.pods(options)
        if not ready and all(pod.deleted for pod in pods):
            return [f"{node.name} is not Ready, so its pods were evicted but may still be running there."]
        names = _some([f"{pod.namespace}/{pod.name}" for pod in pods])
        reason = _explain(_obstacles(node, options)) or f"it still has {names or 'pods'}"
        if time.monotonic() > wait["since"] + seconds:
            raise NodeError(f"after {seconds} s, {reason}")
        if request.get("reports_waits") and reason != wait["reason"]:
            wait["reason"] = reason
            return None


def _kubectl(node: Node, options: List[str], seconds: int) -> _process.Result:
    argv = ["kubectl", "--kubeconfig", node.kubeconfig, "drain", node.name, "--ignore-daemonsets"]
    return _process.run([*argv, *options, f"--timeout={seconds}s"], seconds + 60)


def _complaint(result: _process.Result) -> str:
    """A webhook's or a policy's own words can quote a pod's arguments and environment."""
    denied = _DENIED.search(result.err)
    return f"{denied[0]} an eviction" if denied else result.stderr_summary


def _obstacles(node: Node, options: List[str]) -> List[Json]:
    """kubectl has the last word, so a question that fails stops no drain."""
    try:
        with contextlib.closing(_kube.Client(node.kubeconfig)) as client:
            answer = _evictions.ask(client, {node.name: _drain_rules.pod_selector(options)})
    except (NodeError, *_kube.ODD_REPLY):
        return []
    return [one for one in answer["obstacles"] if not _drain_rules.allows(options, one["cause"])] if answer else []


def _explain(obstacles: List[Json]) -> str:
    if not obstacles:
        return ""
    texts = [_drain_rules.describe(one["cause"], one["object"], one["detail"]) for one in obstacles]
    pods = _some(list({pod for one in obstacles for pod in one["pods"]}))
    flags = " ".join(sorted({_drain_rules.RULES[one["cause"]].flag for one in obstacles}))
    return f"{_some(texts)}. That holds {pods}; to drain regardless, add {flags} to lockstep_drain_options"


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


def _wait_until_ready(node: Node, version: Optional[str], seconds: int, restarted: bool) -> None:
    """A Node stays Ready for most of a minute after its kubelet has died, so the kubelet must be heard from anew.

    A new version shows that the status is the new kubelet's. Otherwise a second renewal gives it time to post one.
    A kubelet that was `restarted` a moment ago has been heard from by its transaction.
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
        elif not restarted and len(renewals) <= (1 if version else 2):
            reason = "its kubelet has not renewed its Lease"
        else:
            return
    raise NodeError(f"after {seconds} s, {reason}")
