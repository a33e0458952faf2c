# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `path-missing`."""

from __future__ import annotations

from collections.abc import Iterator

from .._base import version as _version
from .._data import kubespray as releases
from .._data.facts import holds
from .._fixes.diagnostic import Diagnostic
from .._model.base import Flag
from .._model.fleet import Host
from .._model.kubeadm import MissingPath
from .._model.kubespray import Kubespray
from ._joining import will_be_control_plane
from ._kubespray import WithKubespray
from ._registry import Verdicts, check

_FAULTS = {
    "missing": "does not exist",
    "directory": "is a directory",
    "file": "is not a directory",
    "unmounted": "is in none of the pod's volumes",
}
_ETCD_CERTIFICATES = "/etc/ssl/etcd/"
KUBESPRAY_WRITES = (
    _ETCD_CERTIFICATES,
    *(f"/etc/kubernetes/{name}" for name in ("audit-policy/", "admission-controls/", "tracing/", "tokens/")),
    *(f"/etc/kubernetes/{name}" for name in ("webhook-", "apiserver-auth", "kubescheduler-config.yaml")),
)


def _keeps_own_certificates(host: Host) -> bool:
    """Whether kubespray upgrades from the stored configuration, and gives no host another's etcd certificate."""
    release = host.node.kubespray.release if host.node.kubespray else None
    from_stored = releases.has(release, "upgrades_from_stored")
    return bool(from_stored) and not holds("kubespray", "shares_etcd_files", _version.parse(release))


def _kubespray_writes(host: Host, kubespray: Kubespray, diagnostic: Diagnostic) -> bool:
    path = diagnostic.subject or ""
    is_anothers = path.startswith(f"{_ETCD_CERTIFICATES}ssl/node-") and _keeps_own_certificates(host)
    return path.startswith(KUBESPRAY_WRITES) and not is_anothers


@check(
    "path-missing",
    severities=("blocker",),
    kubespray=WithKubespray("the variable that names the path", _kubespray_writes, rendered=False),
)
def path_missing(host: Host) -> Verdicts:
    """The kubelet, a static pod or kubeadm is told to use a file or a directory that the host lacks.

    These programs open their files when they start, so a node runs well until the upgrade restarts them. The manifest
    that kubeadm rolls back to names the same file, and fails too.

    Fix: put the file back, or correct the setting. A file in a control-plane flag must also be in one of the pod's
    volumes.

    Judged are the control plane's flags, `hostPath` volumes of the types `File`, `Directory` and `Socket`, the
    kubelet's client CA, serving certificate, `resolvConf` and credential providers, and the files with which kubeadm
    reaches etcd. So are the same settings in the stored configuration, and in the file for `init`.

    Quiet: logs and other output, the CA's key, and what kubeadm or kubespray will write. Under `lockstep_root`, the
    operating system's paths are not judged, nor are kubeconfigs and the files in `pki` other than `ca.crt`, unless the
    tree has `pki/apiserver.key`.
    """
    kubeadm = host.node.kubeadm
    for missing in kubeadm.missing_paths or ():
        is_for_init = kubeadm.given and missing.source and missing.source.file == kubeadm.given.source.file
        if not is_for_init or will_be_control_plane(host):
            yield _diagnostic(host, missing)
    if not host.node.live and _keeps_own_certificates(host):
        yield from _certificates_differ(host)


def _diagnostic(host: Host, missing: MissingPath) -> Diagnostic:
    is_stored = missing.source is not None and missing.source.kind != "file"
    stops_kubelet = missing.user == "kubelet" and not is_stored and host.node.kubeadm.joined
    remedy = (
        "Mount it with `extraVolumes` in kubeadm's configuration, and with a volume in the manifest if there is one."
        if missing.fault == "unmounted"
        else "Put it in place on this host, or correct the setting that names it."
    )
    user = "the kubelet" if missing.user == "kubelet" else missing.user
    return Diagnostic(
        "blocker",
        f"{user} needs {missing.path} for its {missing.setting}, and that {_FAULTS[missing.fault]}",
        remedy,
        source=missing.source,
        subject=missing.path,
        blocks_restart_of="kubelet" if stops_kubelet else None,
    )


def _etcd_certificate(host: Host) -> Flag | None:
    pod = host.node.kubeadm.pod("kube-apiserver")
    return next((flag for flag in pod.flags if flag.name == "etcd-certfile"), None) if pod else None


def _certificates_differ(host: Host) -> Iterator[Diagnostic]:
    """A tree has no stored configuration, but kubespray stores that of the first control plane."""
    own = _etcd_certificate(host)
    first = next(filter(None, map(_etcd_certificate, host.cluster.hosts)), None) if own else None
    if not own or not first or not first.value or first.value == own.value:
        return
    if first.value not in (host.node.kubeadm.etcd_certificates or ()):
        yield _diagnostic(host, MissingPath(first.value, "kubeadm", "etcd.external.certFile", own.source))
