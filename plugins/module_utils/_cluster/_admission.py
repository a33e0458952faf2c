# SPDX-License-Identifier: GPL-3.0-or-later
"""Send the writes of `kubeadm upgrade` as dry runs, with the pods that controllers then create."""

import copy
from collections import defaultdict
from typing import TYPE_CHECKING, Dict, Iterator, List, NamedTuple, Optional

from .._common._types import Json
from . import _dry_run
from ._kube_client import Client

if TYPE_CHECKING:
    from .._common._protocol import AdmissionQuestion

_NAMESPACE = "kube-system"
_RBAC = "/apis/rbac.authorization.k8s.io/v1"
_PATHS = {
    "ConfigMap": "/api/v1/namespaces/{}/configmaps",
    "ServiceAccount": "/api/v1/namespaces/{}/serviceaccounts",
    "Service": "/api/v1/namespaces/{}/services",
    "Pod": "/api/v1/namespaces/{}/pods",
    "Job": "/apis/batch/v1/namespaces/{}/jobs",
    "Deployment": "/apis/apps/v1/namespaces/{}/deployments",
    "DaemonSet": "/apis/apps/v1/namespaces/{}/daemonsets",
    "ReplicaSet": "/apis/apps/v1/namespaces/{}/replicasets",
    "Role": _RBAC + "/namespaces/{}/roles",
    "RoleBinding": _RBAC + "/namespaces/{}/rolebindings",
    "ClusterRole": _RBAC + "/clusterroles",
    "ClusterRoleBinding": _RBAC + "/clusterrolebindings",
}
# What each phase creates and then, as it exists, updates. The Corefile is left as it is, unless it needs a migration.
_OBJECTS = {
    "upload-config/kubeadm": (
        "ConfigMap kubeadm-config",
        *("Role kubeadm:nodes-kubeadm-config", "RoleBinding kubeadm:nodes-kubeadm-config"),
    ),
    "upload-config/kubelet": (
        "ConfigMap kubelet-config",
        *("Role kubeadm:kubelet-config", "RoleBinding kubeadm:kubelet-config"),
    ),
    "bootstrap-token": (
        *("ClusterRole kubeadm:get-nodes", "ClusterRoleBinding kubeadm:get-nodes"),
        "ClusterRoleBinding kubeadm:kubelet-bootstrap",
        "ClusterRoleBinding kubeadm:node-autoapprove-bootstrap",
        "ClusterRoleBinding kubeadm:node-autoapprove-certificate-rotation",
        "Role kube-public/kubeadm:bootstrap-signer-clusterinfo",
        "RoleBinding kube-public/kubeadm:bootstrap-signer-clusterinfo",
    ),
    "addon/coredns": (
        *("ClusterRole system:coredns", "ClusterRoleBinding system:coredns"),
        *("ServiceAccount coredns", "Deployment coredns", "Service kube-dns"),
    ),
    "addon/kube-proxy": (
        *("ConfigMap kube-proxy", "DaemonSet kube-proxy", "ServiceAccount kube-proxy"),
        *("ClusterRoleBinding kubeadm:node-proxier", "Role kube-proxy", "RoleBinding kube-proxy"),
    ),
}
PHASES = ("preflight", "control-plane", *_OBJECTS)

# kubeadm replaces each object whole, so what somebody has added to satisfy a policy does not last.
_OWN_FIELDS = ("apiVersion", "kind", "data", "spec", "rules", "roleRef", "subjects")
_OWN_KEYS = ("k8s-app", "app", "kubernetes.io", "prometheus.io", "kubeadm.kubernetes.io")
_CONTAINERS: Dict[str, Json] = {
    "coredns": {
        "resources": {"limits": {"memory": "170Mi"}, "requests": {"cpu": "100m", "memory": "70Mi"}},
        "securityContext": {
            "allowPrivilegeEscalation": False,
            "capabilities": {"add": ["NET_BIND_SERVICE"], "drop": ["ALL"]},
            "readOnlyRootFilesystem": True,
        },
    },
    "kube-proxy": {"resources": {}, "securityContext": {"privileged": True}},
}
_CONTROLLERS = {
    "Job": "job-controller",
    "Deployment": "deployment-controller",
    "ReplicaSet": "replicaset-controller",
    "DaemonSet": "daemon-set-controller",
}
_COMPONENTS = ("etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler")
_OF_A_MIRROR_POD = ("name", "labels", "annotations", "ownerReferences")
_HEALTH_CHECK = "upgrade-health-check"
_NO_UID = "00000000-0000-0000-0000-000000000000"


class Write(NamedTuple):
    what: str
    method: str
    path: str
    body: Json
    user: Optional[str] = None
    replaces: bool = False  # an old pod makes room for it in a quota


def ask(client: Client, question: "AdmissionQuestion") -> Optional[List[Json]]:
    """Each refusal, with the writes that it stops. None if the server is too old to be asked."""
    client.timeout = _dry_run.REQUEST_SECONDS
    if client.minor() < _dry_run.OLDEST_MINOR:
        return None
    dry_runs = _dry_run.DryRuns(client)
    refused: Dict[_dry_run.Refusal, List[str]] = defaultdict(list)
    for write in _writes(client, question):
        refusal = dry_runs.send(write.method, write.path, write.body, write.user)
        if refusal and not _is_harmless(write, refusal):
            refused[refusal].append(write.what)
    return [
        {"object": one.object, "detail": one.detail, "certain": one.kind != "unanswered", "writes": writes}
        for one, writes in refused.items()
    ]


def _is_harmless(write: Write, refusal: _dry_run.Refusal) -> bool:
    """kubeadm goes on to update a Service that is invalid to create, as its address is taken."""
    creates_service = write.method == "POST" and write.body["kind"] == "Service"
    return (creates_service and refusal.status == 422) or (write.replaces and refusal.kind == "full-quota")


def _writes(client: Client, question: "AdmissionQuestion") -> Iterator[Write]:
    if "preflight" in question["phases"]:
        job = _health_check(question["images"].get("pause", "pause"))
        yield Write("the health-check Job", "POST", _PATHS["Job"].format(_NAMESPACE), job)
        yield _created_by(job, "Pod", "the health-check pod")
    if "control-plane" in question["phases"]:
        yield from _mirror_pods(client, question["node"])
    config_maps = _PATHS["ConfigMap"].format(_NAMESPACE)
    for phase in question["phases"]:
        if phase.startswith("addon/") and not client.find(f"{config_maps}/{phase.partition('/')[2]}"):
            continue  # kubeadm leaves out an add-on that lacks its ConfigMap
        for entry in _OBJECTS.get(phase, ()):
            kind, place = entry.split()
            namespace, _, name = place.rpartition("/")
            path = _PATHS[kind].format(namespace or _NAMESPACE)
            found = client.find(f"{path}/{name}")
            if found:
                yield from _replace(entry, path, found, question)
    if "upload-config/kubelet" in question["phases"]:
        yield Write(f"Node {question['node']}", "PATCH", f"/api/v1/nodes/{question['node']}", {"metadata": {}})


def _mirror_pods(client: Client, node: str) -> Iterator[Write]:
    """kubeadm waits for the kubelet to mirror each new manifest, and rolls back if it does not."""
    path = _PATHS["Pod"].format(_NAMESPACE)
    for pod in client.items(f"{path}?labelSelector=tier%3Dcontrol-plane&fieldSelector=spec.nodeName%3D{node}"):
        metadata = {key: value for key, value in pod["metadata"].items() if key in _OF_A_MIRROR_POD}
        if metadata["labels"].get("component") in _COMPONENTS:
            body = {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": pod["spec"]}
            yield Write("the control plane's mirror pods", "POST", path, body, _dry_run.NODE + node, replaces=True)


def _replace(what: str, path: str, found: Json, question: "AdmissionQuestion") -> Iterator[Write]:
    name, body = found["metadata"]["name"], {key: found[key] for key in _OWN_FIELDS if key in found}
    patched = what == "Deployment coredns" and question["patched"]
    body["metadata"] = {"name": name}
    for part in ("labels", "annotations"):
        items = found["metadata"].get(part, {}).items()
        body["metadata"][part] = {key: value for key, value in items if patched or key.partition("/")[0] in _OWN_KEYS}
    template = body.get("spec", {}).get("template")
    if template:
        container = template["spec"]["containers"][0]
        container["image"] = question["images"].get(name, container["image"])
    if template and not patched:
        template["metadata"] = {"labels": body["spec"]["selector"].get("matchLabels")}
        template["spec"].update(containers=[{**container, **_CONTAINERS[name]}], initContainers=[], securityContext={})
    yield Write(what, "POST", path, body)
    yield Write(what, "PUT", f"{path}/{name}", body)
    if body["kind"] == "Deployment":
        rollout = _created_by(body, "ReplicaSet", f"the ReplicaSet of {name}")
        yield rollout
        body = rollout.body
    if template:
        yield _created_by(body, "Pod", f"the pods of {name}")._replace(replaces=True)


def _created_by(owner: Json, kind: str, what: str) -> Write:
    """A policy may treat a controller, and what it owns, unlike an administrator and a bare pod."""
    name, template = owner["metadata"]["name"], copy.deepcopy(owner["spec"]["template"])
    reference = {"apiVersion": owner["apiVersion"], "kind": owner["kind"], "name": name, "uid": _NO_UID}
    metadata = dict(template["metadata"], name=f"{name}-0", ownerReferences=[dict(reference, controller=True)])
    spec = template["spec"] if kind == "Pod" else {"selector": owner["spec"]["selector"], "template": template}
    body = {"apiVersion": "v1" if kind == "Pod" else "apps/v1", "kind": kind, "metadata": metadata, "spec": spec}
    user = f"system:serviceaccount:{_NAMESPACE}:{_CONTROLLERS[owner['kind']]}"
    return Write(what, "POST", _PATHS[kind].format(_NAMESPACE), body, user)


def _health_check(image: str) -> Json:
    name = f"{_HEALTH_CHECK}-0"
    pod = {
        "restartPolicy": "Never",
        "securityContext": {"runAsUser": 999, "runAsGroup": 999, "runAsNonRoot": True},
        "tolerations": [{"key": "node-role.kubernetes.io/control-plane", "effect": "NoSchedule"}],
        "containers": [{"name": _HEALTH_CHECK, "image": image, "args": ["-v"]}],
    }
    labels = {"job-name": name, "batch.kubernetes.io/job-name": name}
    spec = {"backoffLimit": 0, "ttlSecondsAfterFinished": 20, "template": {"metadata": {"labels": labels}, "spec": pod}}
    return {"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": name}, "spec": spec}
