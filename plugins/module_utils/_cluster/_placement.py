# SPDX-License-Identifier: GPL-3.0-or-later
"""Which Nodes could take a pod's replacement. Only what is sure counts: labels, taints and cordons."""

import json
from typing import Dict, List, Optional, Set

from .._common._types import Json
from . import _cordon
from ._kube_client import Client, label_selector

_CORDON = {"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule"}


def demands(pod: Json) -> Optional[str]:
    """What a pod asks of a Node, as a key. None if its replacement can come back to a cordoned Node."""
    spec, writers = pod["spec"], pod["metadata"].get("managedFields") or []
    tolerations = spec.get("tolerations") or []
    # The scheduler's binding leaves no field manager, so one shows that the template names the Node.
    if _tolerates(tolerations, _CORDON) or any(
        "f:nodeName" in w.get("fieldsV1", {}).get("f:spec", {}) for w in writers
    ):
        return None
    required = (
        spec.get("affinity", {}).get("nodeAffinity", {}).get("requiredDuringSchedulingIgnoredDuringExecution", {})
    )
    terms = required.get("nodeSelectorTerms") or [{}]
    return json.dumps(
        [[label_selector(dict(term, matchLabels=spec.get("nodeSelector"))) for term in terms], tolerations]
    )


class Placement:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._taints: Optional[Dict[str, List[Json]]] = None
        self._nodes: Dict[str, Set[str]] = {}

    def nodes_for(self, demanded: str) -> Set[str]:
        if self._taints is None:
            self._taints = {node["metadata"]["name"]: _lasting(node) for node in self._client.items("/api/v1/nodes")}
        if demanded not in self._nodes:
            selectors, tolerations = json.loads(demanded)
            self._nodes[demanded] = {
                name
                for selector in selectors
                for name in self._client.names(f"/api/v1/nodes?{selector}")
                if all(_tolerates(tolerations, taint) for taint in self._taints.get(name, []))
            }
        return self._nodes[demanded]


def _lasting(node: Json) -> List[Json]:
    """A taint for a Node's condition can pass, and the upgrade lifts a cordon of ours."""
    taints = [
        taint
        for taint in node["spec"].get("taints") or []
        if taint["effect"] != "PreferNoSchedule" and not taint["key"].startswith("node.kubernetes.io/")
    ]
    return taints + [_CORDON] * bool(node["spec"].get("unschedulable") and not _cordon.is_ours(node))


def _tolerates(tolerations: List[Json], taint: Json) -> bool:
    return any(
        one.get("key", taint["key"]) == taint["key"]
        and one.get("effect", taint["effect"]) == taint["effect"]
        and (one.get("operator", "Equal") != "Equal" or one.get("value") == taint.get("value"))
        for one in tolerations
    )
