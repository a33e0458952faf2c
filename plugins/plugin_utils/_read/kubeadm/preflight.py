# SPDX-License-Identifier: GPL-3.0-or-later
"""What stands in the way of `kubeadm init` or `join` on a host that has not joined."""

from __future__ import annotations

from urllib.parse import urlsplit

from ....module_utils._registries._registry_link import proxy_for
from ..._base.shapes import text, texts
from ..._formats.systemd.systemd import Service, read_service
from ..._formats.yaml.yamlfile import Document
from ..._model.base import Setting
from ..._model.evidence import Evidence
from ..._model.kubeadm import COMPONENTS, MANIFESTS, Preflight
from .kubeadm_config import EMPTY, Parsed
from .paths import PKI


def read_preflight(evidence: Evidence, given: Parsed | None) -> Preflight:
    files, documents = evidence.files, given.documents if given else {}
    cluster, join = (given and given.cluster) or EMPTY, documents.get("JoinConfiguration")
    node = join or documents.get("InitConfiguration", EMPTY)
    is_for_both = join is not None and "InitConfiguration" in documents
    endpoint = ("controlPlane", "localAPIEndpoint") if join else ("localAPIEndpoint",)
    port = node.get(*endpoint, "bindPort")
    data = text(cluster.get("etcd", "local", "dataDir")) or "/var/lib/etcd"
    authority = text(node.get("caCertPath")) or f"{PKI}/ca.crt"
    service = read_service(files, "kubelet")
    server = (given and given.joins) or text(cluster.get("controlPlaneEndpoint"))
    return Preflight(
        joins=None if is_for_both or not documents else join is not None,
        control_plane=join.get("controlPlane") is not None if join and not is_for_both else None,
        ignored=_ignored(node),
        manifests=[path for name in COMPONENTS if files.exists(path := f"{MANIFESTS}/{name}.yaml")],
        bootstrap_kubeconfig=files.exists("/etc/kubernetes/bootstrap-kubelet.conf"),
        authority=authority if files.exists(authority) else None,
        etcd_data=data if files.get(data).names else None,
        api_port=port if isinstance(port, int) and port else 6443,
        unit=service.files[0] if service and service.files else None,
        proxied=_proxied(service, server or text(node.get(*endpoint, "advertiseAddress"))) if service else None,
        **(evidence.ask("preflight") or {}),
    )


def _ignored(node: Document) -> list[str]:
    if "preflight" in texts(node.get("skipPhases")):
        return ["all"]
    return [name.lower() for name in texts(node.get("nodeRegistration", "ignorePreflightErrors"))]


def _proxied(service: Service, server: str) -> Setting | None:
    """The API server's host, and the line that sends the kubelet there by way of a proxy."""
    proxy, exceptions = (
        service.environment.get(name) or service.environment.get(name.lower()) for name in ("HTTPS_PROXY", "NO_PROXY")
    )
    try:
        url = urlsplit(f"https://{server}")
        is_direct = not proxy_for(url, {"HTTPS_PROXY": "any", "NO_PROXY": exceptions.value if exceptions else ""})
    except ValueError:
        return None
    return Setting(url.hostname, proxy.source) if proxy and proxy.value and url.hostname and not is_direct else None
