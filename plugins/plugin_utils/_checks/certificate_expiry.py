# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `certificate-expiry`."""

from __future__ import annotations

import posixpath
from datetime import datetime, timedelta, timezone

from .._fixes.diagnostic import Diagnostic
from .._model.fleet import Host
from .._model.kubeadm import Certificate
from ._api import node_name, some
from ._registry import Verdicts, check

_NOTICE = 30 * 24 * 3600
_ROTATED_BY = 0.9  # the kubelet renews its certificate between 70% and 90% of its lifetime
_EPOCH = datetime.fromtimestamp(0, timezone.utc)


@check("certificate-expiry", severities=("blocker", "warning", "unknown"))
def certificate_expiry(host: Host) -> Verdicts:
    """A certificate in use has expired, or will within 30 days.

    An expired API server or admin certificate locks kubeadm out. A certificate that is embedded in `kubelet.conf` fails
    only when the kubelet next restarts, and kubeadm never renews it.

    Fix: renew it with `kubeadm certs renew`, or point `kubelet.conf` at the certificate that the kubelet rotates.

    Quiet: the file is absent, or nothing uses it; a short-lived kubelet certificate is not yet due for rotation.
    """
    now = host.cluster.now
    groups: dict[tuple[str, bool], list[Certificate]] = {}
    for certificate in host.node.kubeadm.certificates:
        if problem := certificate.problem:
            yield Diagnostic(
                "unknown",
                problem.message,
                "Restore the file, so that its expiry date can be read.",
                source=problem.source,
                blocks_restart_of="kubelet" if certificate.user == "kubelet" and problem.certain else None,
            )
        elif certificate.not_after < now + _NOTICE and not _will_rotate(host, certificate):
            groups.setdefault((certificate.user, certificate.not_after < now), []).append(certificate)
    # kubeadm issues a host's certificates together, so they expire together.
    for (_, expired), certificates in groups.items():
        yield _diagnostic(host, certificates, expired)


def _will_rotate(host: Host, certificate: Certificate) -> bool:
    kubelet = host.node.kubelet
    if not certificate.rotates or kubelet is None:
        return False
    flag = kubelet.flag("rotate-certificates")
    rotating = flag.value in (None, "true") if flag else kubelet.config.get("rotateCertificates") is True
    due = certificate.not_before + _ROTATED_BY * (certificate.not_after - certificate.not_before)
    return rotating and host.cluster.now < due


def _diagnostic(host: Host, certificates: list[Certificate], expired: bool) -> Diagnostic:
    first = min(certificates, key=lambda certificate: certificate.not_after)
    names = [_short(certificate.source.file) for certificate in certificates]
    one = len(names) == 1
    subject = {"kubelet": "the kubelet's certificate", "authority": "the CA certificate"}.get(first.user)
    verb = ("has expired" if one else "have expired") if expired else f"expire{'s' if one else ''} within 30 days"
    # super-admin.conf is for emergencies: no service and no upgrade logs in with it.
    return Diagnostic(
        "blocker" if expired and names != ["super-admin.conf"] else "warning",
        f"{subject or 'the certificate'}{'' if one else 's'} in {some(names)} {verb}",
        _remedy(host, first),
        found=f"valid until {(_EPOCH + timedelta(seconds=first.not_after)):%Y-%m-%d}",
        source=first.source,
        blocks_restart_of="kubelet"
        if expired and first.user != "control-plane" and _is_kubelets(certificates)
        else None,
    )


def _is_kubelets(certificates: list[Certificate]) -> bool:
    """Its own certificate, or the cluster's CA."""
    return any(one.user == "kubelet" or _short(one.source.file) in ("ca.crt", "kubelet.conf") for one in certificates)


def _short(path: str) -> str:
    directory, name = posixpath.split(path)
    return f"etcd/{name}" if directory.endswith("/etcd") else name


def _remedy(host: Host, certificate: Certificate) -> str:
    if certificate.user == "authority":
        return "kubeadm cannot renew a CA. Follow Kubernetes' guide `Manual Rotation of CA Certificates`."
    if certificate.user == "control-plane":
        return (
            "Run `kubeadm certs renew all` on this host (or renew them where they were issued), "
            "then restart its control-plane pods."
        )
    if certificate.embedded:
        return (
            "Replace client-certificate-data and client-key-data with client-certificate and client-key, both set to "
            "/var/lib/kubelet/pki/kubelet-client-current.pem, if that is valid. Then restart the kubelet."
        )
    return (
        "Rotation has stopped. On a control-plane host, create a new kubelet.conf with `kubeadm kubeconfig user "
        f"--org system:nodes --client-name system:node:{node_name(host)}`. "
        "Copy it to this host and restart the kubelet."
    )
