# SPDX-License-Identifier: GPL-3.0-or-later
"""Find the webhooks that a drain depends on, that fail closed, and whose backends are on one Node or none."""

from typing import Iterator, List, Optional, Tuple

from .._common._types import Json
from ._kube_client import Client, label_selector

OLDEST_MINOR = 21  # for discovery.k8s.io/v1
# What is written while pods are evicted and replaced, and to lift the cordon.
_WRITES = (
    ("CREATE", "pods", ""),
    ("CREATE", "pods", "eviction"),
    ("CREATE", "pods", "binding"),
    ("UPDATE", "nodes", ""),
)


def listed(client: Client) -> Iterator[Tuple[str, Json]]:
    """Each webhook, after the object that holds it."""
    for kind in ("ValidatingWebhookConfiguration", "MutatingWebhookConfiguration"):
        for item in client.items(f"/apis/admissionregistration.k8s.io/v1/{kind.lower()}s"):
            yield from ((f"{kind} {item['metadata']['name']}", hook) for hook in item.get("webhooks") or [])


def ask(client: Client, _: bool) -> Optional[List[Json]]:
    if client.minor() < OLDEST_MINOR:
        return None
    found = []
    for holder, hook in listed(client):
        service = hook["clientConfig"].get("service")
        if service and hook["failurePolicy"] == "Fail" and _applies(client, hook):
            nodes = _drained_with(client, service["namespace"], service["name"])
            name = f"{service['namespace']}/{service['name']}"
            found += [{"object": holder, "name": hook["name"], "service": name, "node": node} for node in nodes]
    return found


def _applies(client: Client, hook: Json) -> bool:
    resources = {
        resource
        for rule in hook.get("rules") or []
        for operation, resource, part in _WRITES
        if {"", "*"} & set(rule["apiGroups"]) and {operation, "*"} & set(rule["operations"])
        for pattern in (one.partition("/") for one in rule["resources"])
        if pattern[0] in (resource, "*") and pattern[2] in (part, "*")
    }
    objects = hook.get("objectSelector")
    if "pods" in resources and not client.names(f"/api/v1/namespaces?{label_selector(hook['namespaceSelector'])}"):
        resources.remove("pods")
    return any(not objects or client.names(f"/api/v1/{one}?{label_selector(objects)}") for one in resources)


def _drained_with(client: Client, namespace: str, service: str) -> List[Optional[str]]:
    """The Node whose drain evicts all ready backends, None if there is no backend, or nothing if they are safe."""
    selector = label_selector({"matchLabels": {"kubernetes.io/service-name": service}})
    ready = [
        endpoint
        for item in client.items(f"/apis/discovery.k8s.io/v1/namespaces/{namespace}/endpointslices?{selector}")
        for endpoint in item.get("endpoints") or []
        if endpoint.get("conditions", {}).get("ready", True)
    ]
    if not ready:
        external = client.find(f"/api/v1/namespaces/{namespace}/services/{service}").get("spec", {}).get("externalName")
        return [] if external else [None]
    nodes = {endpoint.get("nodeName") for endpoint in ready}
    if len(nodes) > 1 or any(endpoint.get("targetRef", {}).get("kind") != "Pod" for endpoint in ready):
        return []
    pods = [client.find(f"/api/v1/namespaces/{namespace}/pods/{one['targetRef']['name']}") for one in ready]
    owners = {owner["kind"] for pod in pods for owner in pod.get("metadata", {}).get("ownerReferences", [])}
    return [] if owners & {"DaemonSet", "Node"} else list(nodes)  # a drain leaves those, and a Node owns static pods
