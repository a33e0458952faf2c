# SPDX-License-Identifier: GPL-3.0-or-later
"""What `kubeadm upgrade` reads beside its configuration: mirror pods, CoreDNS's objects and the keys of its CAs."""

import os
import ssl
from typing import Dict, List

from .._common._polling import attempts
from .._common._types import Json
from ._kube_client import Client

_SYSTEM = "namespaces/kube-system"
_ANNOTATIONS = {
    "kube-apiserver": "kubeadm.kubernetes.io/kube-apiserver.advertise-address.endpoint",
    "etcd": "kubeadm.kubernetes.io/etcd.advertise-client-urls",
}
_MIRRORING_SECONDS = 100  # a kubelet that could not create a mirror pod tries again after 60 to 90 s


def objects(client: Client, control_planes: List[str]) -> Json:
    """A control plane that has just joined may be Ready before it has its mirror pods, and kubeadm would wait too."""
    for _ in attempts(_MIRRORING_SECONDS, 2):
        pods = _mirror_pods(client)
        lacking = set(control_planes) - {pod["node"] for pod in pods if pod["component"] == "kube-apiserver"}
        # One that is there with other labels will not change.
        if all(client.find(f"/api/v1/{_SYSTEM}/pods/kube-apiserver-{node}") for node in lacking):
            break
    deployments = client.items(f"/apis/apps/v1/{_SYSTEM}/deployments?labelSelector=k8s-app%3Dkube-dns")
    coredns = client.find(f"/api/v1/{_SYSTEM}/configmaps/coredns")
    return {
        "mirror_pods": pods,
        "dns_images": {
            item["metadata"]["name"]: item["spec"]["template"]["spec"]["containers"][0]["image"] for item in deployments
        },
        "lacks_corefile": bool(coredns) and "Corefile" not in (coredns.get("data") or {}),
    }


def _mirror_pods(client: Client) -> List[Json]:
    return [
        {
            "name": item["metadata"]["name"],
            "node": item["spec"].get("nodeName", ""),
            "component": component,
            "annotation": annotation,
            "address": (item["metadata"].get("annotations") or {}).get(annotation),
        }
        for component, annotation in _ANNOTATIONS.items()
        for item in client.items(f"/api/v1/{_SYSTEM}/pods?labelSelector=tier%3Dcontrol-plane,component%3D{component}")
    ]


def unusable_keys(certificates: List[str]) -> Dict[str, str]:
    """What is wrong with the key beside each certificate. A key that does not exist means an external CA."""
    found = {}
    for certificate in certificates:
        key = os.path.splitext(certificate)[0] + ".key"
        if not os.path.isfile(key):
            continue
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        try:
            # OpenSSL refuses small keys and old digests that Go takes.
            context.set_ciphers("DEFAULT:@SECLEVEL=0")
            context.load_cert_chain(certificate, key, password="")
        except OSError as error:
            is_anothers = getattr(error, "reason", None) in ("KEY_VALUES_MISMATCH", "NO_CERTIFICATE_ASSIGNED")
            found[key] = f"does not belong to {certificate}" if is_anothers else "holds no key that can be read"
    return found
