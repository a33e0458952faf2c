# SPDX-License-Identifier: GPL-3.0-or-later
"""A pod that shows whether a node can start a sandbox on the pod network.

It is a real Pod, because network plugins such as Calico refuse a sandbox that the API server does not know.
"""

import contextlib
import itertools
import uuid
from typing import List, Optional

from .._cluster import _kube
from .._common._types import Json

LABEL = "lockstep.k8s/test-pod"
ADMISSION_SECONDS = 70  # a webhook that is ignored when it fails may still be waited for

# A quota or a policy may refuse it in one namespace, or insist on limits.
_NAMESPACES = ("kube-system", "kube-public", "default")
_RESOURCES: List[Json] = [
    {},
    {"requests": {"cpu": "1m", "memory": "16Mi"}, "limits": {"cpu": "100m", "memory": "64Mi"}},
]


def create(kubeconfig: str, node: Json, image: str, dry_run: bool = False) -> Optional[str]:
    """Return the first refusal if no namespace admits the pod."""
    refusals = []
    for namespace, resources in itertools.product(_NAMESPACES, _RESOURCES):
        path = f"/api/v1/namespaces/{namespace}/pods" + "?dryRun=All" * dry_run
        try:
            with contextlib.closing(_kube.Client(kubeconfig, timeout=ADMISSION_SECONDS)) as client:
                client.post(path, _pod(node, image, resources))
            return None
        except _kube.ApiError as error:
            refusals.append(str(error))
    return refusals[0]


def is_ours(pod: Json) -> bool:
    return LABEL in pod["metadata"].get("labels", {})


def delete(client: _kube.Client, pod: Json) -> None:
    try:
        client.fetch("DELETE", "/api/v1/namespaces/{namespace}/pods/{name}".format(**pod["metadata"]))
    except _kube.ApiError as error:
        if error.status != 404:
            raise


def has_sandbox(pod: Json) -> bool:
    """The kubelet turns to the container only once the sandbox runs. What becomes of the container does not matter."""
    status = pod["status"]
    states = [container["state"] for container in status.get("containerStatuses", [])]
    return bool(status.get("podIP")) and any(
        state.get("waiting", {}).get("reason") not in ("ContainerCreating", "PodInitializing") for state in states
    )


def found_no_room(pod: Json) -> bool:
    return bool(pod["status"].get("reason", "").startswith("OutOf"))


def _pod(node: Json, image: str, resources: Json) -> Json:
    name = node["metadata"]["name"]
    # With an owner, one that an interrupted run left does not block a drain.
    owner = {"apiVersion": "v1", "kind": "Node", "name": name, "uid": node["metadata"]["uid"], "controller": True}
    restricted = {
        "runAsNonRoot": True,
        "runAsUser": 65535,
        "allowPrivilegeEscalation": False,
        "readOnlyRootFilesystem": True,
        "capabilities": {"drop": ["ALL"]},
        "seccompProfile": {"type": "RuntimeDefault"},
    }
    container = {"name": "pause", "image": image, "imagePullPolicy": "IfNotPresent", "resources": resources}
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {
            "name": f"lockstep-test-{uuid.uuid4().hex[:8]}",
            "labels": {LABEL: "true"},
            "ownerReferences": [owner],
        },
        "spec": {
            "nodeName": name,  # past the scheduler, and so past a cordon
            "tolerations": [{"operator": "Exists"}],
            "restartPolicy": "Never",
            "activeDeadlineSeconds": 900,
            "terminationGracePeriodSeconds": 0,
            "automountServiceAccountToken": False,
            "enableServiceLinks": False,
            "containers": [{**container, "securityContext": restricted}],
        },
    }
