# SPDX-License-Identifier: GPL-3.0-or-later
"""The API server's answers, as `module_utils/_cluster/_kube.py` sends them."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache
from typing import Any

from ..._base.secrets import mask
from ..._base.shapes import Json
from ..._formats.corefile import directives
from ..._formats.yaml import yamlfile
from ..._formats.yaml.yamlfile import Document, YamlError
from ..._model.base import Problem
from ..._model.evidence import Evidence
from ..._model.kubeadm import Api, ApiNode, MirrorPod, OwnServer
from ..._model.options import Options
from . import kubeadm_config
from .config_values import mistyped
from .kubeadm_config import Parsed
from .kubelet_drift import is_tuned

_PARTS = ("node", "kubeadm_config", "kubelet_config", "corefile")
# kubeadm's health-check Job tolerates these and no others; the API server adds the last two to every pod.
_TOLERATED = (
    "node-role.kubernetes.io/control-plane:NoSchedule",
    "node-role.kubernetes.io/master:NoSchedule",
    "node.kubernetes.io/not-ready:NoExecute",
    "node.kubernetes.io/unreachable:NoExecute",
)


def api_reply(evidence: Evidence, options: Options) -> Json | None:
    reply: Json | None = evidence.ask("api", options.kubeconfig or "")
    return reply


def stored_config(reply: Json) -> Parsed | None:
    found = reply.get("kubeadm_config")
    return kubeadm_config.parse(found["text"], kubeadm_config.STORED) if found else None


def config_map(reply: Json, part: str) -> tuple[Document | None, Problem | None]:
    """The document in `kubelet_config` or `proxy_config`, or why it cannot be read."""
    found = reply.get(part)
    return _config_map(found["name"], found["text"]) if found else (None, None)


def read_api(reply: Json, options: Options) -> Api:
    stored = stored_config(reply)
    kubelet, kubelet_problem = config_map(reply, "kubelet_config")
    proxy, proxy_problem = config_map(reply, "proxy_config")
    kubeconfig = reply.get("kubeconfig", "")
    admin_error = reply.get("admin_error")
    if options.kubeconfig and kubeconfig != options.kubeconfig:
        admin_error = f"lockstep_kubeconfig names {options.kubeconfig}, which does not exist"
    own = OwnServer(**reply["local"]) if reply.get("local") else None
    return Api(
        kubeconfig=kubeconfig,
        admin=bool(reply.get("admin")) and "error" not in reply,
        problem=_problem(reply.get("error")),
        # Behind a load balancer, any of the API servers may have answered.
        version=((own and own.version) or reply.get("version") or "").removeprefix("v") or None,
        stored=stored.config if stored else None,
        own_node=_node(reply["node"]) if reply.get("node") else None,
        nodes=_each(reply, "nodes", _node),
        gates=[*kubeadm_config.config_gates("kubelet", kubelet), *kubeadm_config.config_gates("kube-proxy", proxy)],
        down=bool(reply.get("down")),
        admin_problem=_problem(admin_error),
        denied=reply.get("denied", []),
        unread={part: Problem(mask(why), certain=False) for part, why in reply.get("unread", {}).items()},
        absent=[part for part in _PARTS if part in reply and reply[part] is None],
        own_server=replace(own, version=own.version.removeprefix("v")) if own and own.version else own,
        kubelet_problem=kubelet_problem,
        kubelet_tuned=kubelet is not None and is_tuned(kubelet),
        pods=_each(reply, "pods", lambda item: MirrorPod(**item)),
        coredns_image=reply.get("coredns"),
        corefile=directives(reply["corefile"]["text"]) if reply.get("corefile") else [],
        mistyped=[problem for document in (kubelet, proxy) if document for problem in mistyped(document)]
        + ([proxy_problem] if proxy_problem else []),
    )


def _problem(message: str | None) -> Problem | None:
    return Problem(mask(message), certain=False) if message else None


def _each(reply: Json, part: str, convert: Any) -> list[Any] | None:
    return None if reply.get(part) is None else [convert(item) for item in reply[part]]


def _node(item: Json) -> ApiNode:
    is_tainted = any(taint not in _TOLERATED and not taint.endswith(":PreferNoSchedule") for taint in item["taints"])
    return ApiNode(
        name=item["name"],
        ready=item["ready"],
        schedulable=not item["cordoned"] and not is_tainted and item["os"] != "windows",
        control_plane=item["control_plane"],
        kubelet_version=(item["kubelet_version"] or "").removeprefix("v") or None,
        cri_socket=item["cri_socket"],
        cordoned=item["cordoned"],
        left_cordoned=item["left_cordoned"],
        addresses=[address for address in item["addresses"] if address != item["name"]],
    )


@lru_cache(maxsize=16)
def _config_map(name: str, text: str) -> tuple[Document | None, Problem | None]:
    file = f"ConfigMap kube-system/{name}"
    try:
        document = yamlfile.load(text, file)
    except YamlError as error:
        return None, error.problem
    if not document.get("kind") or not document.get("apiVersion"):
        return None, Problem(f"{file} holds no document with apiVersion and kind", document.source())
    return document, None
