# SPDX-License-Identifier: GPL-3.0-or-later
"""Put independent questions to the API server, so that one that fails costs only its own answer."""

import contextlib
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, Callable, Dict

from .._common._process import NodeError
from . import _kube
from ._kube_client import Client

if TYPE_CHECKING:
    from .._common._protocol import ClusterProbe, ClusterReply

# Each takes a client and the controller's argument, and returns the field of that name in `_model/answers.py`.
_QUESTIONS: Dict[str, Callable[[Client, Any], Any]] = {}
# These go to this host's own API server, and not to the cluster's address.
_OF_OWN_SERVER = ()


def ask(request: "ClusterProbe") -> "ClusterReply":
    reply: ClusterReply = {"answers": {}, "errors": {}}

    def ask_one(name: str) -> None:
        try:
            address = _kube.own_address() if name in _OF_OWN_SERVER else None
            with contextlib.closing(Client(request["kubeconfig"], address=address)) as client:
                reply["answers"][name] = _QUESTIONS[name](client, request["questions"][name])
        except NodeError as error:
            reply["errors"][name] = str(error)
        except _kube.ODD_REPLY:
            reply["errors"][name] = "the server does not answer as a Kubernetes API server does"

    with ThreadPoolExecutor(len(_QUESTIONS)) as pool:
        list(pool.map(ask_one, request["questions"]))
    return reply
