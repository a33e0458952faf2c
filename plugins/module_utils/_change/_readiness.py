# SPDX-License-Identifier: GPL-3.0-or-later
"""Learn whether the Node is Ready, from evidence that is younger than a restart.

The Ready condition is not enough: it stays True for 40 s after a kubelet has lost the API server, and a kubelet whose
status is the same need not post it for five minutes. The times in the Node and its Lease come from this host's clock.
"""

import calendar
import contextlib
import time
from typing import TYPE_CHECKING, NamedTuple, Optional
from urllib.parse import quote

from .._cluster import _kube
from .._common._polling import attempts
from .._common._process import NodeError
from .._common._types import Json
from .._host._journal import Refused
from .._runtime import _cri
from . import _guards

if TYPE_CHECKING:
    from .._common._protocol import OwnNode, Plan


READY_SECONDS = 120
NEW_KUBELET_SECONDS = 300  # a new version may restart the static pods, and so the API server
SHORT_SECONDS = 40  # for a Node that was not Ready before, and for a runtime that says itself that it is not
API_SECONDS = 30  # for an API server that is away before the change
STATUS_SECONDS = 10  # the default of nodeStatusUpdateFrequency
RUNTIME_SECONDS = 6  # the kubelet asks the runtime every 5 s

_LEASES = "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/"


class NotReady(NamedTuple):
    """The reason why the Node was not seen to be Ready."""

    reason: str
    seen: bool = True  # False: the API server could not be asked


def observe(plan: "Plan") -> Optional["OwnNode"]:
    """The plan's "node" with how it is found: "was_ready". None where there is no Node to wait for."""
    node = plan["node"] if "node" in plan else _own_node()
    if not node or not plan["services"]:
        return None
    kubelet = _guards.running("kubelet")
    if not kubelet and not any(each["unit"] == "kubelet" and each["found"] != "idle" for each in plan["services"]):
        return None
    # Whatever the Node still says, it is not Ready without these.
    serving = any(argument.startswith("--kubeconfig") for argument in kubelet.get("argv", []))
    if not serving or _runtime_not_ready(plan["endpoint"]):
        return {**node, "was_ready": False}
    # A rollback returns to what the reconcile found, which may be a Node that was not Ready.
    expected = plan["kind"] != "rollback" or node.get("was_ready", True)
    return {**node, "was_ready": _is_ready_now(node) and expected}


def wait(plan: "Plan", node: "OwnNode", since: float, runtime_too: bool) -> Optional[NotReady]:
    """`since` is the time of the last restart, and `runtime_too` whether the kubelet has still to notice one."""
    seconds = (NEW_KUBELET_SECONDS if plan["packages"] else READY_SECONDS) if node["was_ready"] else SHORT_SECONDS
    noticed = since + (RUNTIME_SECONDS if runtime_too else 0)
    # By then, the kubelet would have posted any change.
    status_due = since + RUNTIME_SECONDS + node["status_seconds"] + 1
    began = time.monotonic()
    while True:
        local = _runtime_not_ready(plan["endpoint"])
        not_ready = local or _node_not_ready(node, since, noticed, status_due)
        limit = SHORT_SECONDS if local else seconds + node["status_seconds"]
        if not_ready is None or time.monotonic() - began > limit:
            return not_ready
        time.sleep(1)


def posted_ready(node: "OwnNode", since: float) -> bool:
    """A kubelet posts Ready only once it has set up its cgroups and volumes."""
    try:
        with contextlib.closing(_kube.Client(node["kubeconfig"], timeout=1)) as client:
            ready = _ready_condition(client, node)
    except NodeError:
        return False
    return ready.get("status") == "True" and _seconds(ready.get("lastHeartbeatTime")) >= int(since)


def _own_node() -> Optional["OwnNode"]:
    """For a journal that names none."""
    name = _kube.node_name()
    return {"name": name, "kubeconfig": _kube.KUBELET_CONF, "status_seconds": STATUS_SECONDS} if name else None


def _is_ready_now(node: "OwnNode") -> bool:
    for _ in attempts(API_SECONDS, pause=1):
        try:
            with contextlib.closing(_kube.Client(node["kubeconfig"])) as client:
                return _ready_condition(client, node).get("status") == "True"
        except NodeError as error:
            # The repair may be what brings this host's API server back.
            if getattr(error, "status", None) == 404 or node.get("own_server_down"):
                return False
            reason = str(error)
    raise Refused(
        f"this host could not see its Node Ready after a restart, because {reason}. "
        f"Make {node['kubeconfig']} work, then run this again"
    )


def _runtime_not_ready(endpoint: Optional[str]) -> Optional[NotReady]:
    try:
        unmet = _cri.Runtime(endpoint).unmet_conditions() if endpoint else {}
    except (NodeError, ValueError) as error:
        return NotReady(f"the runtime does not answer: {error}")
    return next((NotReady(f"the runtime says {name}=false: {why[:300]}") for name, why in sorted(unmet.items())), None)


def _node_not_ready(node: "OwnNode", since: float, noticed: float, status_due: float) -> Optional[NotReady]:
    now = time.time()
    try:
        with contextlib.closing(_kube.Client(node["kubeconfig"])) as client:
            ready = _ready_condition(client, node)
            if ready.get("status") != "True":
                return NotReady(f"its Ready condition is {ready.get('status')}: {str(ready.get('message'))[:300]}")
            posted = _seconds(ready.get("lastHeartbeatTime"))
            if posted > noticed:
                return None
            # A status has whole seconds. For one from the second of the restart, the Lease decides.
            if now < status_due and not (noticed == since and posted == int(since)):
                return NotReady("the kubelet has not posted its status since the restart")
            lease = client.get(_LEASES + quote(node["name"], safe=""))
    except NodeError as error:
        return NotReady(str(error), seen=getattr(error, "status", None) == 404)
    renewed = _seconds(lease.get("spec", {}).get("renewTime"))
    return None if max(posted, renewed) > since else NotReady("the kubelet has not renewed its Lease since the restart")


def _ready_condition(client: _kube.Client, node: "OwnNode") -> Json:
    conditions = client.get("/api/v1/nodes/" + quote(node["name"], safe="")).get("status", {}).get("conditions") or []
    return next((each for each in conditions if each.get("type") == "Ready"), {})


def _seconds(text: Optional[str]) -> float:
    whole, _, fraction = (text or "").rstrip("Z").partition(".")
    try:
        return calendar.timegm(time.strptime(whole, "%Y-%m-%dT%H:%M:%S")) + float("0." + fraction)
    except ValueError:
        return 0
