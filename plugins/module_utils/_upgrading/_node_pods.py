# SPDX-License-Identifier: GPL-3.0-or-later
"""Verify that a node's static and DaemonSet pods are back, and that a new sandbox starts on it.

This runs on a control-plane host. What was ready before is noted on the Node, where it outlives an interrupted run.
"""

import contextlib
import json
import time
from typing import TYPE_CHECKING, Callable, Dict, List, Optional, TypeVar
from urllib.parse import quote

from .._change import _drain
from .._cluster import _apiedit, _kube
from .._common import _hangup
from .._common._polling import attempts
from .._common._process import Interrupted, NodeError
from .._common._reply import reply
from .._common._types import Json
from . import _test_pod

if TYPE_CHECKING:
    from .._common._protocol import PodsRequest, Reply

T = TypeVar("T")

ANNOTATION = "lockstep.k8s/ready-before"
FORMAT = 1
READY_SECONDS = 300
# A kubelet that has started the test pod is at work, and corrects every pod's status within its period of 10 s.
STEADY_SECONDS = 10
# No more pods should go to a node that has not started a sandbox by then.
CORDON_SECONDS = 30

_STATIC, _DAEMON_SET = "static pod", "DaemonSet"


def note(request: "PodsRequest") -> "Reply":
    """Add what is ready now to what this upgrade has noted before."""

    def work(client: _kube.Client) -> None:
        node = client.get(_path(request))
        noted = _noted(node, request)
        for name, pods in _watched(client, request, _pods(client, request)).items():
            noted["ready"][name] = noted["ready"].get(name) or any(map(_is_ready, pods))
        if not noted["admitted"]:
            noted["admitted"] = not _test_pod.create(_kubeconfig(request), node, request["image"], dry_run=True)
        _annotate(client, request, json.dumps(noted))

    _with_client(request, work)
    return reply("unchanged", "")


def verify(request: "PodsRequest") -> "Reply":
    """After its new kubelet, a node that fails is cordoned, and one that passes needs its note no longer."""
    verification = _Verification(request)
    try:
        with _hangup.watching():
            problems = verification.wait()
    except Interrupted:
        problems = ["the run was interrupted"]
    except NodeError as error:
        problems = [str(error)]
    finally:
        with contextlib.suppress(NodeError):  # the next run removes it
            _with_client(request, verification.remove_test_pods)
    if problems:
        message = f"{request['node']} has not recovered: {'; '.join(problems)}."
        if request["new_kubelet"]:
            try:
                _drain.Node(request).cordon()
                message += " It is cordoned."
            except NodeError as error:
                message += f" It could not be cordoned: {error}."
        return reply(
            "failed",
            f"{message} Fix that and run the same command again. To go on without a static or DaemonSet pod, "
            f"first run `kubectl annotate node {request['node']} {ANNOTATION}-`.",
        )
    if request["new_kubelet"]:
        _drain.Node(request).lift()
        _with_client(request, lambda client: _annotate(client, request, None))
    return reply("unchanged", "", list(verification.warnings.values()))


class _Verification:
    def __init__(self, request: "PodsRequest") -> None:
        self._request = request
        self._node = _with_client(request, lambda client: client.get(_path(request)))
        self._noted = _noted(self._node, request)
        self._sandbox_done = False
        self.warnings: Dict[str, str] = {}

    def wait(self) -> List[str]:
        """Return what is still wrong when the time is up."""
        request, seconds = self._request, self._request.get("timeout") or READY_SECONDS
        _with_client(request, self.remove_test_pods)  # one that an earlier run left shows nothing
        began = good_since = time.monotonic()
        last: List[str] = []
        for _ in attempts(seconds + STEADY_SECONDS, pause=1):
            try:
                with contextlib.closing(_kube.Client(_kubeconfig(request))) as client:
                    problems = self._problems(client)
            except NodeError as error:  # a new kubelet may restart the API server
                problems = [str(error)]
            now = time.monotonic()
            if problems:
                good_since, last = now, problems
            elif now - good_since >= STEADY_SECONDS:
                return []
            if request["new_kubelet"] and not self._sandbox_done and now - began > CORDON_SECONDS:
                _drain.Node(request).cordon()
        return [f"after {seconds} s, {'; '.join(last)}"]

    def remove_test_pods(self, client: _kube.Client) -> None:
        for pod in filter(_test_pod.is_ours, _pods(client, self._request)):
            _test_pod.delete(client, pod)

    def _problems(self, client: _kube.Client) -> List[str]:
        pods = _pods(client, self._request)
        problems = [] if self._sandbox_done else [self._sandbox_problem(client, pods)]
        watched = _watched(client, self._request, pods)
        new = {name: True for name in watched if name.startswith(_STATIC)}
        for name, was_ready in sorted({**new, **self._noted["ready"]}.items()):
            if was_ready and name not in watched:
                problems.append(self._absence(client, name))
            elif was_ready and not any(map(_is_ready, watched[name])):
                pod = watched[name][0]
                subject = name if name.startswith(_STATIC) else f"pod {pod['metadata']['name']} of {name}"
                problems.append(f"the {subject} is not ready: {_reason(client, pod)}")
        return [problem for problem in problems if problem]

    def _sandbox_problem(self, client: _kube.Client, pods: List[Json]) -> Optional[str]:
        pod = next((one for one in pods if _test_pod.is_ours(one) and "deletionTimestamp" not in one["metadata"]), None)
        if pod is None:
            refusal = _test_pod.create(_kubeconfig(self._request), self._node, self._request["image"])
            if not refusal or self._noted["admitted"]:
                return f"no new sandbox starts: {refusal or 'the test pod is deleted as soon as it is created'}"
            self.warnings["sandbox"] = f"No sandbox was tried, as the cluster admits no test pod: {refusal}"
        elif _test_pod.found_no_room(pod):
            self.warnings["sandbox"] = f"No sandbox was tried, as the node is full: {_reason(client, pod)}"
        elif not _test_pod.has_sandbox(pod):
            return f"no new sandbox starts, for the test pod {_name(pod)}: {_reason(client, pod)}"
        self._sandbox_done = True
        return None

    def _absence(self, client: _kube.Client, name: str) -> Optional[str]:
        if name.startswith(_STATIC):
            return f"the {name} is gone, and the kubelet's log may say why"
        namespace, _, own = name.rpartition(" ")[2].partition("/")
        found = client.find(f"/apis/apps/v1/namespaces/{namespace}/daemonsets/{own}")
        if not found or "deletionTimestamp" in found["metadata"]:
            return None
        status = found["status"]
        is_current = status.get("observedGeneration") == found["metadata"]["generation"]
        if is_current and status["currentNumberScheduled"] >= status["desiredNumberScheduled"]:
            self.warnings[name] = f"The {name} no longer selects {self._request['node']}."
            return None
        return f"the {name} has no pod there: {_last_warning(client, found) or 'it has not created one'}"


def _kubeconfig(request: "PodsRequest") -> str:
    return request.get("kubeconfig") or _kube.ADMIN_CONF


def _with_client(request: "PodsRequest", work: Callable[[_kube.Client], T]) -> T:
    return _apiedit.with_retries(_kubeconfig(request), work)


def _path(request: "PodsRequest") -> str:
    return "/api/v1/nodes/" + quote(request["node"], safe="")


def _noted(node: Json, request: "PodsRequest") -> Json:
    """`ready` says of each static pod and DaemonSet whether it was; `admitted`, whether a test pod would have been."""
    with contextlib.suppress(KeyError, ValueError, TypeError):
        noted: Json = json.loads(node["metadata"]["annotations"][ANNOTATION])
        if (noted["format"], noted["target"]) == (FORMAT, request["target"]):
            return noted
    return {"format": FORMAT, "target": request["target"], "ready": {}, "admitted": False}


def _annotate(client: _kube.Client, request: "PodsRequest", text: Optional[str]) -> None:
    client.patch(_path(request), {"metadata": {"annotations": {ANNOTATION: text}}})


def _pods(client: _kube.Client, request: "PodsRequest") -> List[Json]:
    return list(client.items("/api/v1/pods?fieldSelector=" + quote("spec.nodeName=" + request["node"], safe="")))


def _watched(client: _kube.Client, request: "PodsRequest", pods: List[Json]) -> Dict[str, List[Json]]:
    """The static pods by their names, and the others by their DaemonSet's, as a rollout replaces them."""
    watched: Dict[str, List[Json]] = {}
    for pod in pods:
        for owner in pod["metadata"].get("ownerReferences", []):
            if owner["kind"] == _DAEMON_SET and owner["apiVersion"] == "apps/v1":
                watched.setdefault(f"{_DAEMON_SET} {pod['metadata']['namespace']}/{owner['name']}", []).append(pod)
    own: List[Json] = []
    # A mirror pod lags behind, and admission may refuse it. But not every API server can reach its kubelets.
    with contextlib.suppress(NodeError):
        own = client.get(_path(request) + "/proxy/pods").get("items") or []
    for pod in [*pods, *own]:
        if pod["metadata"].get("annotations", {}).get("kubernetes.io/config.source") in ("file", "http"):
            watched[f"{_STATIC} {_name(pod)}"] = [pod]
    return watched


def _is_ready(pod: Json) -> bool:
    return "deletionTimestamp" not in pod["metadata"] and any(
        (condition["type"], condition["status"]) == ("Ready", "True")
        for condition in pod["status"].get("conditions", [])
    )


def _name(pod: Json) -> str:
    return "{namespace}/{name}".format(**pod["metadata"])


def _reason(client: _kube.Client, pod: Json) -> str:
    status = pod["status"]
    containers = [*status.get("initContainerStatuses", []), *status.get("containerStatuses", [])]
    states = [state for one in containers if not one["ready"] for state in one["state"].values()]
    said = [": ".join(filter(None, (each.get("reason"), each.get("message")))) for each in (status, *states)]
    reasons = [next(filter(None, said), "")[:300], _last_warning(client, pod)]
    return ", ".join(filter(None, reasons)) or f"it is {status.get('phase', 'Pending')}"


def _last_warning(client: _kube.Client, item: Json) -> str:
    path = "/api/v1/namespaces/{namespace}/events?fieldSelector=type%3DWarning,involvedObject.uid%3D{uid}"
    with contextlib.suppress(NodeError, ValueError):  # there may be none
        last = max(client.items(path.format(**item["metadata"])), key=lambda event: event.get("lastTimestamp") or "")
        return f"{last.get('reason')}: {last.get('message', '')[:500]}"
    return ""
