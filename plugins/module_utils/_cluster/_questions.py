# SPDX-License-Identifier: GPL-3.0-or-later
"""Put independent questions to the API server, so that one that fails costs only its own answer."""

import contextlib
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, Callable, Dict

from .._common._process import NodeError
from . import _admission, _deprecated, _discovery, _evictions, _kube, _kubeadm_inputs, _webhooks
from ._kube_client import Client

if TYPE_CHECKING:
    from .._common._protocol import ClusterProbe, ClusterReply

# Each takes a client and the controller's argument, and returns the field of that name in `_model/answers.py`.
_QUESTIONS: Dict[str, Callable[[Client, Any], Any]] = {
    "drains": _evictions.ask,
    "admission": _admission.ask,
    "webhooks": _webhooks.ask,
    "kubeadm_objects": _kubeadm_inputs.objects,
    "cluster_info": _discovery.as_member,
    "deprecated": _deprecated.requested,
}
# These go to this host's own API server, and not to the cluster's address.
_OF_OWN_SERVER = ("deprecated",)
_WITHOUT_CREDENTIALS: Dict[str, Callable[[Any], Any]] = {
    "discovery": _discovery.as_newcomer,
    "unusable_keys": _kubeadm_inputs.unusable_keys,
}


def ask(request: "ClusterProbe") -> "ClusterReply":
    reply: ClusterReply = {"answers": {}, "errors": {}}

    def ask_one(name: str) -> None:
        try:
            reply["answers"][name] = _answer(request["kubeconfig"], name, request["questions"][name])
        except NodeError as error:
            reply["errors"][name] = str(error)
        except _kube.ODD_REPLY:
            reply["errors"][name] = "the server does not answer as a Kubernetes API server does"

    with ThreadPoolExecutor(len(request["questions"])) as pool:
        list(pool.map(ask_one, request["questions"]))
    return reply


def _answer(kubeconfig: str, name: str, argument: Any) -> Any:
    if name in _WITHOUT_CREDENTIALS:
        return _WITHOUT_CREDENTIALS[name](argument)
    address = _kube.own_address() if name in _OF_OWN_SERVER else None
    with contextlib.closing(Client(kubeconfig, address=address)) as client:
        return _QUESTIONS[name](client, argument)
