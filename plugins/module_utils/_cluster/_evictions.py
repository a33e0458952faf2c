# SPDX-License-Identifier: GPL-3.0-or-later
"""Find what stands in the way of draining Nodes, whatever the flags. `_drain_rules.py` says which flag allows what.

kubectl sorts pods by rules of its own, which are repeated here. The server says which pods a budget selects, and
whether an eviction is allowed.
"""

import calendar
import time
from collections import defaultdict
from typing import Dict, Iterator, List, NamedTuple, Optional, Set, Tuple
from urllib.parse import quote

from .._common._types import Json
from . import _dry_run, _placement
from ._kube import is_ready
from ._kube_client import Client, label_selector

STUCK_SECONDS = 30  # past the end of its grace period
NAMED = 5


class Pod(NamedTuple):
    namespace: str
    name: str
    node: str
    workload: str  # the object that a finding names
    causes: Tuple[str, ...]  # for which kubectl refuses it, or waits in vain
    budgeted: bool  # an eviction asks its budget
    ready: bool
    finalizers: Tuple[str, ...]
    deleted: bool
    demands: Optional[str]


class Budget(NamedTuple):
    name: str
    allowed: int


Found = Tuple[str, Optional[str], str, List[Pod]]  # the cause, the object, a detail, and the pods


def ask(client: Client, selectors: Dict[str, str]) -> Optional[Json]:
    """`selectors` has each Node to be drained, with its --pod-selector. None if the server is too old to be asked."""
    client.timeout = _dry_run.REQUEST_SECONDS
    minor = client.minor()
    if minor < _dry_run.OLDEST_MINOR:
        return None
    pods = list(pods_to_evict(client, selectors))
    budgets = _budgets(client, minor, pods)
    found = [*_of_kubectl(pods), *_of_evictions(client, minor, pods, budgets)]
    held = {pod for cause, _, _, blocked in found if cause in ("budget", "two-budgets") for pod in blocked}
    found += _without_replacement(client, [pod for pod in pods if pod not in held], budgets)
    merged: Dict[Tuple[str, Optional[str], str, str], List[str]] = defaultdict(list)
    for cause, api_object, detail, blocked in found:
        for pod in blocked:
            merged[cause, api_object, detail, pod.node].append(f"{pod.namespace}/{pod.name}")
    obstacles = [
        {"cause": cause, "object": api_object, "detail": detail, "node": node, "pods": sorted(names)[:NAMED]}
        for (cause, api_object, detail, node), names in merged.items()
    ]
    return {"selectors": selectors, "obstacles": obstacles}


def pods_to_evict(client: Client, selectors: Dict[str, str]) -> Iterator[Pod]:
    daemon_sets = {_name(item) for item in client.items("/apis/apps/v1/daemonsets")}
    for selector in set(selectors.values()):
        nodes = {node for node in selectors if selectors[node] == selector}
        on_node = quote(f"spec.nodeName={min(nodes)}" if len(nodes) == 1 else "", safe="")
        for item in client.items(f"/api/v1/pods?fieldSelector={on_node}&labelSelector={quote(selector, safe='')}"):
            if item["spec"].get("nodeName") in nodes and not _stays(item, daemon_sets):
                yield _pod(item)


def _stays(pod: Json, daemon_sets: Set[str]) -> bool:
    metadata, owner = pod["metadata"], _controller(pod)
    if owner.get("kind") == "DaemonSet" and not _is_finished(pod):
        return f"{metadata['namespace']}/{owner['name']}" in daemon_sets
    return "kubernetes.io/config.mirror" in metadata.get("annotations", {})


def _pod(item: Json) -> Pod:
    metadata, owner, deleted = item["metadata"], _controller(item), item["metadata"].get("deletionTimestamp")
    overdue = time.time() - calendar.timegm(time.strptime(deleted, "%Y-%m-%dT%H:%M:%SZ")) if deleted else 0
    runs = not deleted and not _is_finished(item)
    causes = {
        "terminating": overdue > STUCK_SECONDS,
        "no-daemon-set": runs and owner.get("kind") == "DaemonSet",
        "local-data": runs and any("emptyDir" in volume for volume in item["spec"].get("volumes") or []),
        "no-controller": runs and not owner,
    }
    return Pod(
        namespace=metadata["namespace"],
        name=metadata["name"],
        node=item["spec"]["nodeName"],
        workload=_workload(item, owner),
        causes=tuple(cause for cause in causes if causes[cause]),
        budgeted=runs and item["status"].get("phase") != "Pending",
        ready=is_ready(item),
        finalizers=tuple(metadata.get("finalizers", ())),
        deleted=bool(deleted),
        demands=_placement.demands(item),
    )


def _controller(pod: Json) -> Json:
    return next((owner for owner in pod["metadata"].get("ownerReferences", []) if owner.get("controller")), {})


def _is_finished(pod: Json) -> bool:
    return pod["status"].get("phase") in ("Succeeded", "Failed")


def _name(item: Json) -> str:
    return f"{item['metadata']['namespace']}/{item['metadata']['name']}"


def _workload(pod: Json, owner: Json) -> str:
    """A pod's own name changes with each rollout, and a waiver should outlast that."""
    metadata = pod["metadata"]
    if not owner:
        return f"Pod {_name(pod)}"
    stem, _, suffix = owner["name"].rpartition("-")
    if owner["kind"] == "ReplicaSet" and suffix == metadata.get("labels", {}).get("pod-template-hash"):
        return f"Deployment {metadata['namespace']}/{stem}"
    return f"{owner['kind']} {metadata['namespace']}/{owner['name']}"


def _of_kubectl(pods: List[Pod]) -> Iterator[Found]:
    for pod in pods:
        for cause in pod.causes:
            held = f", held by {', '.join(pod.finalizers)}" if cause == "terminating" and pod.finalizers else ""
            yield cause, pod.workload if cause == "local-data" else f"Pod {pod.namespace}/{pod.name}", held, [pod]


def _budgets(client: Client, minor: int, pods: List[Pod]) -> Dict[Pod, Tuple[Budget, ...]]:
    by_name = {(pod.namespace, pod.name): pod for pod in pods if pod.budgeted}
    namespaces = {namespace for namespace, _ in by_name}
    found: Dict[Pod, Tuple[Budget, ...]] = defaultdict(tuple)
    for item in client.items(f"/apis/policy/{'v1' if minor >= 21 else 'v1beta1'}/poddisruptionbudgets"):
        namespace, selector = item["metadata"]["namespace"], item["spec"].get("selector")
        if namespace not in namespaces or selector is None:
            continue
        budget = Budget(_name(item), item.get("status", {}).get("disruptionsAllowed", 0))
        for name in client.names(f"/api/v1/namespaces/{namespace}/pods?{label_selector(selector)}"):
            if (namespace, name) in by_name:
                found[by_name[namespace, name]] += (budget,)
    return found


def _of_evictions(
    client: Client, minor: int, pods: List[Pod], budgets: Dict[Pod, Tuple[Budget, ...]]
) -> Iterator[Found]:
    """One dry run stands for all pods under the same doubtful budgets, and one for the rest of each namespace."""
    alike: Dict[Tuple[str, Tuple[Budget, ...], bool], List[Pod]] = defaultdict(list)
    for pod in (pod for pod in pods if not pod.deleted):
        own = budgets[pod]
        doubtful = own if own[1:] or any(budget.allowed < 1 for budget in own) else ()
        alike[pod.namespace, doubtful, bool(doubtful) and pod.ready].append(pod)
    dry_runs = _dry_run.DryRuns(client)
    for (namespace, doubtful, _), group in alike.items():
        eviction = {
            "apiVersion": "policy/v1" if minor >= 22 else "policy/v1beta1",
            "kind": "Eviction",
            "metadata": {"name": group[0].name, "namespace": namespace},
            "deleteOptions": {"dryRun": ["All"]},
        }
        refusal = dry_runs.send("POST", f"/api/v1/namespaces/{namespace}/pods/{group[0].name}/eviction", eviction)
        if refusal and refusal.kind == "two-budgets":
            names = ", ".join(budget.name for budget in doubtful)
            yield from ((refusal.kind, pod.workload, names, [pod]) for pod in group)
        elif refusal and refusal.kind in ("budget", "unanswered"):
            yield refusal.kind, refusal.object, refusal.detail, group
        elif refusal:
            # An operator's webhook answers 429 while it moves the pod itself.
            yield "postponed" if refusal.status == 429 else "refused", refusal.object, refusal.detail, group


def _without_replacement(client: Client, pods: List[Pod], budgets: Dict[Pod, Tuple[Budget, ...]]) -> Iterator[Found]:
    """A dry run uses nothing up, so it cannot show a budget that the first evictions close for good."""
    placement = _placement.Placement(client)
    stranded: Dict[Tuple[Budget, Optional[str]], List[Pod]] = defaultdict(list)
    for pod in (pod for pod in pods if pod.ready and len(budgets[pod]) == 1):
        if "no-controller" in pod.causes:
            stranded[budgets[pod][0], None].append(pod)
        elif pod.demands and placement.nodes_for(pod.demands) <= {pod.node}:
            stranded[budgets[pod][0], pod.node].append(pod)
    for (budget, node), group in stranded.items():
        if len(group) > budget.allowed > 0:
            why = "which no other Node can take" if node else "which no controller creates"
            yield "no-replacement", f"PodDisruptionBudget {budget.name}", why, group
