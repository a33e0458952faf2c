# SPDX-License-Identifier: GPL-3.0-or-later
"""Go the way of `kubeadm join`: read cluster-info, and connect to the addresses that it would use."""

import base64
import contextlib
from typing import List, Optional, Tuple

from .._common._process import NodeError
from .._common._types import Json
from . import _kubeconfig
from ._kube_client import TIMEOUT, ApiError, Client, JsonClient

_CLUSTER_INFO = "/api/v1/namespaces/kube-public/configmaps/cluster-info"


def as_newcomer(question: Json) -> Json:
    """Like kubeadm, begin with no credentials and no CA. Nothing is sent that a stranger may not see."""
    try:
        with contextlib.closing(_anonymous(question["start"], None)) as client:
            return _follow(client, question["endpoints"])
    except ApiError as error:
        return {"refused": str(error)}
    except NodeError as error:
        return {"errors": {question["start"]: str(error)}}


def as_member(client: Client, endpoints: List[str]) -> Json:
    return _follow(client, endpoints)


def _follow(client: JsonClient, endpoints: List[str]) -> Json:
    try:
        server, authority = _parse(client.get(_CLUSTER_INFO))
    except ApiError as error:
        if error.status != 404:
            raise
        return {"broken": "does not exist"}
    except (ValueError, LookupError, TypeError, AttributeError):
        return {"broken": "holds no kubeconfig with a server and a CA"}
    errors = {address: _connect(address, authority) for address in dict.fromkeys([server, *endpoints])}
    return {"server": server, "errors": {address: error for address, error in errors.items() if error}}


def _parse(config_map: Json) -> Tuple[str, bytes]:
    cluster = _kubeconfig.parse(config_map["data"]["kubeconfig"])["clusters"][0]["cluster"]
    address = cluster["server"].rpartition("://")[2].rpartition("@")[2].rstrip("/")
    return address, base64.b64decode(cluster["certificate-authority-data"])


def _connect(address: str, authority: bytes) -> Optional[str]:
    """Any answer will do, because the handshake has shown that the server is this cluster's."""
    try:
        with contextlib.closing(_anonymous(address, authority)) as client:
            client.request("GET", "/version")
    except NodeError as error:
        return str(error)
    return None


def _anonymous(address: str, authority: Optional[bytes]) -> JsonClient:
    credentials = _kubeconfig.Credentials(address, None, None, authority is not None, authority, None, None, None)
    return JsonClient(credentials, "cluster-info", "the API server", TIMEOUT)
