# SPDX-License-Identifier: GPL-3.0-or-later
"""The file systems that an upgrade writes to, as `module_utils/_disk.py` measures them."""

from __future__ import annotations

from ...module_utils import _disk
from ...module_utils._host import _journal
from .._base.shapes import Json
from .._model.disk import Disks, Space
from .._model.evidence import Evidence
from .._model.kubelet import Kubelet
from .._model.packages import Packages
from .._model.runtime import Runtime


def read_disks(
    evidence: Evidence,
    kubelet: Kubelet | None,
    runtime: Runtime | None,
    packages: Packages | None,
    snapshots: str | None,
) -> Disks | None:
    if not evidence.live:
        return None

    def measured(directory: str | None) -> Space | None:
        return _space(evidence.ask("space", directory)) if directory else None

    etcd = evidence.ask("etcd_files") or {}
    cri = evidence.ask("cri", runtime.endpoint) if runtime and runtime.endpoint else None
    root = kubelet.flag("root-dir") if kubelet else None
    return Disks(
        kubeadm_tmp=measured(_disk.KUBEADM_TMP),
        etcd=_space(etcd.get("space")),
        kubelet=measured((root and root.value) or _disk.KUBELET_ROOT),
        images=_space((cri or {}).get("image_space")),
        programs=measured(_disk.PROGRAMS),
        package_cache=measured(_disk.PACKAGE_CACHES.get(packages.manager) if packages else None),
        backups=measured(_journal.HOME),
        etcd_size=etcd.get("size", 0),
        kubeadm_backups=etcd.get("backups", {}),
        snapshots=measured((snapshots or _disk.SNAPSHOTS) if evidence.ask("etcd") else None),
    )


def _space(answer: Json | None) -> Space | None:
    return Space(**answer) if answer else None
