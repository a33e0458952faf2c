# SPDX-License-Identifier: GPL-3.0-or-later
"""The certificates that a host uses. Backups and old rotated files in the same directory are ignored."""

from __future__ import annotations

import base64
import hashlib
import posixpath
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timezone
from functools import lru_cache
from typing import Literal

from cryptography import x509

from ..._model.base import Problem
from ..._model.files import Files
from ..._model.kubeadm import Certificate
from .kubeconfig import Kubeconfig, Pem, read_kubeconfig, read_pem
from .manifests import Manifest

DIRECTORY = "/etc/kubernetes"
ADMIN_CONF = f"{DIRECTORY}/admin.conf"
ROTATED = "kubelet-client-current.pem"

User = Literal["kubelet", "control-plane", "authority"]

_BLOCK = re.compile(rb"-----BEGIN CERTIFICATE-----([^-]*)-----END CERTIFICATE-----")
_MAX_IN_A_FILE = 200
# What kubeadm keeps for each component, whether or not a flag names it.
_OWN_FILES = {
    "kube-apiserver": ("apiserver.crt", "apiserver-kubelet-client.crt", "front-proxy-client.crt"),
    "etcd": ("etcd/server.crt", "etcd/peer.crt", "etcd/healthcheck-client.crt"),
}
_KUBECONFIGS = ("admin.conf", "super-admin.conf", "controller-manager.conf", "scheduler.conf")
_LEAF_FLAGS = (
    *("tls-cert-file", "kubelet-client-certificate", "proxy-client-cert-file", "etcd-certfile"),
    *("cert-file", "peer-cert-file"),
)
_AUTHORITY_FLAGS = (
    *("client-ca-file", "requestheader-client-ca-file", "etcd-cafile"),
    *("trusted-ca-file", "peer-trusted-ca-file"),
)


@dataclass(frozen=True)
class Facts:
    fingerprint: str
    common_name: str
    not_before: float
    not_after: float


def first_of(pem: Pem | None) -> Facts | None:
    return next(iter(_parse(pem.data)), None) if pem else None


def cluster_authority(files: Files) -> Pem | None:
    """kubespray keeps it in `ssl`, and links `pki` to that."""
    return read_pem(files, f"{DIRECTORY}/pki/ca.crt") or read_pem(files, f"{DIRECTORY}/ssl/ca.crt")


def read_certificates(files: Files, manifests: dict[str, Manifest], kubelet: Kubeconfig | None) -> list[Certificate]:
    """`kubelet` is the kubelet's kubeconfig, on a host that has joined."""
    found: dict[tuple[str, int | None], Certificate] = {}
    authorities = set()
    for pem, user in _in_use(files, manifests, kubelet):
        if pem is None or (user == "authority" and _parse(pem.data) in authorities):
            continue
        if user == "authority":
            authorities.add(_parse(pem.data))
        found.setdefault((files.get(pem.source.file).real, pem.source.line), _certificate(pem, user))
    return list(found.values())


def _in_use(
    files: Files, manifests: dict[str, Manifest], kubelet: Kubeconfig | None
) -> Iterator[tuple[Pem | None, User]]:
    if kubelet:
        yield cluster_authority(files), "authority"
        yield kubelet.authority, "authority"
        yield kubelet.certificate, "kubelet"
    for name, manifest in manifests.items():
        for flag in (*_LEAF_FLAGS, *_AUTHORITY_FLAGS):
            if (path := manifest.value(flag)) and not path.endswith(".key"):
                yield read_pem(files, path), "control-plane" if flag in _LEAF_FLAGS else "authority"
        for own in _OWN_FILES.get(name, ()):
            pem = read_pem(files, f"{DIRECTORY}/pki/{own}") or read_pem(files, f"{DIRECTORY}/ssl/{own}")
            yield pem, "control-plane"
    # A worker's admin.conf is somebody's copy, which nothing there needs.
    for name in _KUBECONFIGS if "kube-apiserver" in manifests else ():
        kubeconfig = read_kubeconfig(files, f"{DIRECTORY}/{name}")
        yield kubeconfig.certificate, "control-plane"
        yield kubeconfig.authority, "authority"


def _certificate(pem: Pem, user: User) -> Certificate:
    chain = _parse(pem.data)
    if pem.problem or not chain:
        unreadable = Problem(f"{pem.source.file} holds no certificate that can be read", pem.source)
        return Certificate(pem.source, user, problem=pem.problem or unreadable)
    # While an authority is being replaced, its file holds the old one too.
    facts = max(chain, key=lambda facts: facts.not_after) if user == "authority" else chain[0]
    rotates = user == "kubelet" and posixpath.basename(pem.source.file) == ROTATED
    return Certificate(pem.source, user, facts.not_before, facts.not_after, pem.embedded, rotates)


@lru_cache(maxsize=128)
def _parse(data: bytes) -> tuple[Facts, ...]:
    blocks = _BLOCK.findall(data)[:_MAX_IN_A_FILE]
    return tuple(facts for block in blocks if (facts := _facts(block)))


def _facts(block: bytes) -> Facts | None:
    try:
        der = base64.b64decode(block)
        with warnings.catch_warnings():
            # cryptography warns of serial number 0, which older kubeadm gives its CA. It also prefers the
            # `_utc` names below, which came only with its release 42.
            warnings.simplefilter("ignore")
            certificate = x509.load_der_x509_certificate(der)
            names = certificate.subject.get_attributes_for_oid(x509.NameOID.COMMON_NAME)
            start, end = (
                getattr(certificate, f"{name}_utc", None) or getattr(certificate, name).replace(tzinfo=timezone.utc)
                for name in ("not_valid_before", "not_valid_after")
            )
    except (ValueError, x509.InvalidVersion):
        return None
    name = str(names[0].value) if names else ""
    return Facts(hashlib.sha256(der).hexdigest(), name, start.timestamp(), end.timestamp())
