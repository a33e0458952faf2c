# SPDX-License-Identifier: GPL-3.0-or-later
"""What kubeadm left on a host, and what the cluster says of it."""

from __future__ import annotations

import posixpath

from ..._formats.systemd.specifiers import first_line
from ..._model.evidence import Evidence
from ..._model.files import Files
from ..._model.kubeadm import MANIFESTS, Kubeadm
from ..._model.kubelet import Kubelet
from ..._model.options import Options
from . import api, certificates, kubeadm_config
from .drift import Upgrade, read_drift
from .kubeadm_step import read_steps
from .kubeconfig import read_kubeconfig
from .lost_settings import read_lost
from .manifests import Manifest, read_manifests
from .paths import read_missing
from .preflight import read_preflight

KUBELET_CONF = "/etc/kubernetes/kubelet.conf"

_NODE_USER = "system:node:"
_FILES_OF_A_JOINED_HOST = (
    KUBELET_CONF,
    f"{MANIFESTS}/kube-apiserver.yaml",
    f"/var/lib/kubelet/pki/{certificates.ROTATED}",
)


def has_joined(files: Files) -> bool:
    """A standalone etcd host has a kubelet and a manifest, but none of these."""
    return any(files.exists(path) for path in _FILES_OF_A_JOINED_HOST)


def read_kubeadm(evidence: Evidence, kubelet: Kubelet | None, options: Options) -> Kubeadm:
    files = evidence.files
    joined = has_joined(files)
    binary = evidence.find("kubeadm")
    manifests = read_manifests(files, kubelet.static_pod_folder if kubelet else None)
    kubeconfig = read_kubeconfig(files, (kubelet and kubelet.kubeconfig) or KUBELET_CONF) if joined else None
    authority = certificates.first_of(certificates.cluster_authority(files)) or (
        certificates.first_of(kubeconfig.authority) if kubeconfig else None
    )
    client = certificates.first_of(kubeconfig.certificate) if kubeconfig else None
    user = client.common_name if client else ""
    reply = api.api_reply(evidence, options) if joined else None
    # The file may well be gone from a host that has joined.
    path = options.kubeadm_config
    given = kubeadm_config.read_file(files, path) if path and (not joined or files.exists(path)) else None
    by_kubespray = kubelet is not None and kubelet.layout == "kubespray"
    steps = read_steps(files, options, given, manifests.own) if joined and not by_kubespray else {}
    proxies = (evidence.ask("machine") or {}).get("proxy_variables")
    upgrade = Upgrade(steps, given, proxies)
    coming = api.stored_config(reply or {}) if joined else given
    is_rewritten = bool(steps) and not any(step.patches or "kubelet" in step.leaves for step in steps.values())
    coming_kubelet = api.config_map(reply or {}, "kubelet_config")[0] if is_rewritten else None
    if given and not joined:
        coming_kubelet = given.documents.get("KubeletConfiguration")
    return Kubeadm(
        version=evidence.version_of("kubeadm", binary),
        binary=binary,
        joined=joined,
        ca=authority.fingerprint if authority and joined else None,
        server=kubeconfig.server if kubeconfig else given.joins if given else None,
        node_name=user.removeprefix(_NODE_USER) if user.startswith(_NODE_USER) else None,
        pods=manifests.pods,
        given=given.config if given else None,
        api=api.read_api(reply, options) if reply else None,
        hostname=_hostname(evidence),
        duplicates=manifests.duplicates,
        unread_manifests=manifests.unread,
        certificates=certificates.read_certificates(files, manifests.own, kubeconfig),
        drift=read_drift(files, kubelet, manifests.own, reply or {}, upgrade) if joined else [],
        steps=steps,
        lost=read_lost(files, manifests.own),
        missing_paths=read_missing(evidence, kubelet, manifests, coming, coming_kubelet, joined),
        preflight=None if joined else read_preflight(evidence, given),
        etcd_certificates=None if evidence.live else _etcd_certificates(files, manifests.own.get("kube-apiserver")),
    )


def _etcd_certificates(files: Files, server: Manifest | None) -> list[str]:
    path = server.value("etcd-certfile") if server else None
    return files.children(posixpath.dirname(path)) if path else []


def _hostname(evidence: Evidence) -> str | None:
    if evidence.live:
        name: str | None = (evidence.ask("machine") or {}).get("hostname")
        return name
    return first_line(evidence.files, "/etc/hostname") or None
