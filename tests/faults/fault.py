# SPDX-License-Identifier: GPL-3.0-or-later
"""What a row of the table is, and the ways of planting that several topics share."""

import json
import shlex
from dataclasses import dataclass, field
from typing import Any

from tests.faults.scenes import Scene

REHEARSAL = "rehearsal-refused"  # the check of a fault that no other check knows


@dataclass(frozen=True)
class Fault:
    name: str
    check: str | None  # the check that it is planted for; None for a control, which is to be `ready` and quiet
    scene: Scene
    what: str
    plant: str = ":"  # a script for the scene's node
    undo: str = ":"  # for what is neither a Kubernetes package nor one of the files that the stage puts back
    on: str | None = None  # the node for both scripts, if not the scene's
    cause: str = ""  # words that the failure must hold, so that a step which fails for another reason does not count
    options: dict[str, str] = field(default_factory=dict)  # lockstep_* variables less the prefix; the step heeds them
    client: str | None = None  # a command on cp1 that works before the step, and must work after it
    warning: bool = False  # the check is to warn, and the verdict to stay `ready`
    withheld: str | None = None  # an image to take out of the registry and off the nodes
    layer_only: bool = False  # take out only that image's top layer
    blocked_anyway: str | None = None  # why the audit blocks this although the step works in the lab


# A change among the manifests restarts the API server and the controllers, on which kubeadm must not trip.
SETTLE = """
sleep 30
timeout 180 sh -c 'until kubectl create job settled --image registry.k8s.io/pause:3.10 -- /pause -v; do sleep 1; done
    until kubectl wait --for condition=Complete job/settled; do sleep 1; done'
"""


def edit(config_map: str, old: str, new: str, namespace: str = "kube-system") -> str:
    get = f"kubectl -n {namespace} get configmap {config_map} -o json"
    return f"{get} | grep -q '{old}'; {get} | sed 's|{old}|{new}|' | kubectl replace -f-"


def _kept(config_map: str, namespace: str, script: str) -> dict[str, Any]:
    save = f"kubectl -n {namespace} get configmap {config_map} -o json >/root/kept.json"
    return {"plant": f"{save}\n{script}", "undo": "kubectl replace --force -f /root/kept.json", "on": "cp1"}


def stored(config_map: str, old: str, new: str, namespace: str = "kube-system", first: str = ":") -> dict[str, Any]:
    return _kept(config_map, namespace, f"{first}\n{edit(config_map, old, new, namespace)}")


def deleted(config_map: str, namespace: str = "kube-system") -> dict[str, Any]:
    return _kept(config_map, namespace, f"kubectl -n {namespace} delete configmap {config_map}")


def created(*objects: dict[str, Any], then: str = ":", undo: str = ":") -> dict[str, Any]:
    listed = write("/root/objects.json", {"apiVersion": "v1", "kind": "List", "items": objects})
    return {
        "plant": f"{listed}\nkubectl create -f /root/objects.json\n{then}",
        "undo": f"kubectl delete --ignore-not-found --cascade=foreground -f /root/objects.json\n{undo}",
        "on": "cp1",
    }


def write(path: str, content: object) -> str:
    return f"mkdir -p $(dirname {path}); printf '%s\\n' {shlex.quote(json.dumps(content, indent=1))} >{path}"


def kubelet_flag(flag: str) -> str:
    return f"echo 'KUBELET_EXTRA_ARGS={flag}' >/etc/default/kubelet"


def moved(*names: str, then: str = ":") -> tuple[str, str]:
    each = f"cd /etc/kubernetes; for name in {' '.join(names)}; do"
    return f"{each} mv $name $name.away; done; {then}", f"{each} mv $name.away $name; done"
