# SPDX-License-Identifier: GPL-3.0-or-later
"""What the audit asks of the API server, cut down on the node to the fields that are judged."""

import base64
import contextlib
import os
import re
import threading
import time
from typing import Any, Callable, Dict, List, Optional
from urllib.parse import quote

from .._common._process import NodeError
from .._common._types import Json
from . import _cordon, _kubeconfig
from ._kube_client import ApiError, Client, NoAnswer

__all__ = ["ApiError", "Client", "NoAnswer", "collect", "is_ready"]

ADMIN_CONF = "/etc/kubernetes/admin.conf"
KUBELET_CONF = "/etc/kubernetes/kubelet.conf"
API_SERVER_MANIFEST = "/etc/kubernetes/manifests/kube-apiserver.yaml"
SOCKET_ANNOTATION = "kubeadm.alpha.kubernetes.io/cri-socket"

_SYSTEM = "/api/v1/namespaces/kube-system"
_CONTROL_PLANE_LABELS = ("node-role.kubernetes.io/control-plane", "node-role.kubernetes.io/master")
_START_SECONDS = 120
_OF_EVERY_HOST = ("kubeadm_config", "kubelet_config", "node")  # a server that fails on these is not working
ODD_REPLY = (LookupError, TypeError, AttributeError, ValueError)


def collect(kubeconfig: str) -> Json:
    """Ask with `kubeconfig` or else admin.conf; where neither exists or works, with the kubelet's credentials.

    The reply has "kubeconfig", "admin", and "error" if a request failed. Each part that was read is under its name,
    None if the object does not exist. The parts that the credentials may not read are in "denied", and "unread" has the
    error of each part that is missing. "local" is the state of this host's own API server.
    """
    # lockstep_kubeconfig is usually set for all hosts, and only some have the file.
    if kubeconfig != KUBELET_CONF and os.path.exists(kubeconfig):
        paths = [kubeconfig, KUBELET_CONF]
    else:
        paths = [ADMIN_CONF, KUBELET_CONF] if _has_own_admin_conf() else [KUBELET_CONF]
    local: Json = {}
    # Side by side, so that an API server that hangs is waited for once.
    prober = threading.Thread(target=lambda: local.update(_own_server(paths)), daemon=True)
    prober.start()
    reply = _collect_with(paths[0])
    if "error" in reply and not reply.get("down") and paths[1:]:
        reply = dict(_collect_with(paths[1]), admin_error=reply["error"])
    prober.join()
    return dict(reply, local=local or None)


def _has_own_admin_conf() -> bool:
    """One on a worker is somebody's copy, and may be for another cluster."""
    if os.path.exists(API_SERVER_MANIFEST):
        return os.path.exists(ADMIN_CONF)
    try:
        admin, kubelet = _kubeconfig.load(ADMIN_CONF), _kubeconfig.load(KUBELET_CONF)
    except NodeError:
        return False
    return (admin.server, admin.authority) == (kubelet.server, kubelet.authority)


def _collect_with(kubeconfig: str) -> Json:
    reply: Json = {"kubeconfig": kubeconfig, "admin": kubeconfig != KUBELET_CONF, "denied": [], "unread": {}}
    try:
        with contextlib.closing(Client(kubeconfig)) as client:
            reply["version"] = version = client.get("/version")["gitVersion"]
            for part, read in _parts(client, version, reply["admin"]).items():
                try:
                    reply[part] = read()
                except ApiError as error:
                    if error.status == 404:
                        reply[part] = None
                        continue
                    if error.status == 403:
                        reply["denied"].append(part)
                    elif part in _OF_EVERY_HOST:
                        raise
                    reply["unread"][part] = str(error)
    except NodeError as error:
        reply.update(error=str(error), down=isinstance(error, NoAnswer))
    except ODD_REPLY:
        reply["error"] = f"the server in {kubeconfig} does not answer as a Kubernetes API server does"
    return reply


def _parts(client: Client, version: str, admin: bool) -> Dict[str, Callable[[], Any]]:
    minor = int(re.findall(r"\d+", version)[1])
    parts: Dict[str, Callable[[], Any]] = {
        "kubeadm_config": lambda: _config_map(client, ["kubeadm-config"], "ClusterConfiguration"),
        "kubelet_config": lambda: _config_map(client, ["kubelet-config", f"kubelet-config-1.{minor}"], "kubelet"),
    }
    name = node_name()
    if name:
        parts["node"] = lambda: _node(client.get("/api/v1/nodes/" + quote(name, safe="")))
    if admin:
        parts.update(
            nodes=lambda: [_node(item) for item in client.items("/api/v1/nodes")],
            pods=lambda: _pods(client),
            proxy_config=lambda: _config_map(client, ["kube-proxy"], "config.conf"),
            coredns=lambda: _coredns_image(client),
            corefile=lambda: _config_map(client, ["coredns"], "Corefile"),
        )
    return parts


def _config_map(client: Client, names: List[str], key: str) -> Json:
    """The first of `names` that can be read: before 1.24 the kubelet's has the minor in its name."""
    try:
        found = client.get(f"{_SYSTEM}/configmaps/{names[0]}")
    except ApiError as first:
        if first.status not in (403, 404) or not names[1:]:
            raise
        try:
            return _config_map(client, names[1:], key)
        except ApiError:
            raise first from None
    data = found.get("data") or {}
    return {"name": names[0], "text": data.get(key) or data.get("MasterConfiguration") or ""}


def is_ready(node: Json) -> bool:
    conditions = node.get("status", {}).get("conditions") or []
    return any(condition["type"] == "Ready" and condition["status"] == "True" for condition in conditions)


def _node(item: Json) -> Json:
    metadata, spec, status = item["metadata"], item.get("spec", {}), item.get("status", {})
    labels = metadata.get("labels") or {}
    return {
        "name": metadata["name"],
        "ready": is_ready(item),
        "cordoned": bool(spec.get("unschedulable")),
        "left_cordoned": _cordon.is_ours(item),
        "taints": [f"{taint['key']}:{taint['effect']}" for taint in spec.get("taints") or []],
        "control_plane": any(label in labels for label in _CONTROL_PLANE_LABELS),
        "kubelet_version": status.get("nodeInfo", {}).get("kubeletVersion"),
        "os": status.get("nodeInfo", {}).get("operatingSystem"),
        "cri_socket": (metadata.get("annotations") or {}).get(SOCKET_ANNOTATION),
        "addresses": [address["address"] for address in status.get("addresses") or []],
    }


def _pods(client: Client) -> List[Json]:
    """The control plane's, and those of kube-proxy and CoreDNS that have had time to start and do not run."""
    static = client.items(_SYSTEM + "/pods?labelSelector=tier%3Dcontrol-plane")
    addons = client.items(_SYSTEM + "/pods?labelSelector=" + quote("k8s-app in (kube-proxy,kube-dns)"))
    settled = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - _START_SECONDS))
    old = [_pod(item) for item in addons if item.get("status", {}).get("startTime", settled) < settled]
    return [_pod(item) for item in static] + [pod for pod in old if pod["stopped"]]


def _pod(item: Json) -> Json:
    labels = item["metadata"]["labels"]
    container = (item.get("status", {}).get("containerStatuses") or [{}])[0]
    state = container.get("state", {})
    return {
        "component": labels.get("component") if labels.get("tier") == "control-plane" else labels.get("k8s-app"),
        "node": item["spec"].get("nodeName"),
        "stopped": (state.get("waiting") or state.get("terminated") or {}).get("reason"),
        "restarts": container.get("restartCount", 0),
    }


def _coredns_image(client: Client) -> Optional[str]:
    """The image of the deployment that kubeadm takes for its own."""
    for item in client.items("/apis/apps/v1/namespaces/kube-system/deployments?labelSelector=k8s-app%3Dkube-dns"):
        if item["metadata"]["name"] == "coredns":
            return str(item["spec"]["template"]["spec"]["containers"][0]["image"])
    return None


def node_name() -> Optional[str]:
    """The name in the kubelet's certificate. In DER, a short string follows its length."""
    try:
        pem = _kubeconfig.load(KUBELET_CONF).certificate or b""
        der = base64.b64decode(pem.partition(b"-----BEGIN CERTIFICATE-----")[2].partition(b"-----END")[0])
    except (NodeError, ValueError):
        return None
    start = der.find(b"system:node:")
    return der[start : start + der[start - 1]].decode("utf-8", "replace").split(":", 2)[-1] if start > 0 else None


def _own_server(kubeconfigs: List[str]) -> Json:
    """The version and the failing health checks of this host's API server, which a load balancer would hide."""
    address = own_address()
    state: Json = {}
    for kubeconfig in kubeconfigs if address else []:
        try:
            with contextlib.closing(Client(kubeconfig, address=address)) as client:
                version = client.get("/version").get("gitVersion")
                status, body = client.request("GET", "/readyz?verbose")
                if status in (403, 404):  # /readyz came with 1.16
                    status, body = client.request("GET", "/healthz?verbose")
        except NodeError as error:
            state = {"error": str(error), "down": isinstance(error, NoAnswer)}
            if state["down"]:
                break
            continue
        failing = re.findall(r"\[-\]([\w./-]+) failed", body.decode("utf-8", "replace"))
        if status == 200 or failing:
            return {"version": version, "failing": failing[:20]}
        state = {"error": f"this host's API server answered its health check with {status}", "down": status >= 500}
    return state


def own_address() -> Optional[str]:
    try:
        manifest = _kubeconfig.read(API_SERVER_MANIFEST).decode("utf-8", "replace")
    except NodeError:
        return None
    uncommented = re.sub(r"(?m)(?:^|\s)#.*", "", manifest)
    flags = dict(re.findall(r"--(bind-address|secure-port)=([\w.:]+)", uncommented))
    host = flags.get("bind-address", "0.0.0.0")
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"{f'[{host}]' if ':' in host else host}:{flags.get('secure-port', 6443)}"
