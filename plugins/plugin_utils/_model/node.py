# SPDX-License-Identifier: GPL-3.0-or-later
"""The facts about one host. All of them are saved in report.json, so none may be secret.

The field names and defaults of these classes, and of every class that they hold, are the format of a saved report,
which later releases must open. Do not rename or remove a field, or change its default. Give a new field the default
None, which means "not collected". tests/unit/model/test_stored_format.py enforces both rules.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from .answers import Answers
from .base import Problem
from .disk import Disks
from .etcd import Etcd
from .faults import Observation
from .images import Images
from .kubeadm import Kubeadm
from .kubelet import Kubelet
from .kubespray import Kubespray
from .packages import Packages
from .rehearsal import Rehearsal
from .route import StoredRoute
from .runtime import Runtime


@dataclass(frozen=True)
class Machine:
    hostname: str
    arch: str  # as image manifests name it, such as amd64
    kernel: str
    cgroup_version: int | None = None
    swap: bool = False
    proxy_variables: list[str] | None = None  # names only; kubeadm copies these variables into the manifests


@dataclass(frozen=True)
class Node:
    name: str
    live: bool = False  # False if it was read from files under lockstep_root
    read_at: float = 0
    unreachable: str | None = None  # why nothing could be read
    distribution: str | None = None  # one that we do not model, such as k3s
    role: str | None = None  # control_plane, worker or etcd; None for a host that is listed and not judged
    machine: Machine | None = None  # None under lockstep_root
    kubelet: Kubelet | None = None
    runtime: Runtime | None = None
    next_runtime: Runtime | None = None  # today's files under lockstep_target_runtime_version
    sockets: list[str] | None = None  # endpoints of the CRI sockets that exist; None under lockstep_root
    kubeadm: Kubeadm = field(default_factory=Kubeadm)
    packages: Packages | None = None
    images: Images = field(default_factory=Images)
    kubespray: Kubespray | None = None
    interrupted: Problem | None = None  # a repair that was interrupted
    etcd: Etcd | None = None  # None: not collected
    disks: Disks | None = None  # None: not collected
    identity: str | None = None  # of the running machine, whatever name it was reached by; None under lockstep_root
    helpers: dict[str, str | None] | None = None  # versions of crictl and the default OCI runtime; None: not collected
    fault_files: dict[str, Observation] | None = None  # by the names in _data/tables/faults.yml; None: not collected
    answers: Answers | None = None  # of the API server, ahead of an upgrade; None: this host asked nothing
    rehearsal: Rehearsal | None = None  # None: the run made no trials
    route: StoredRoute | None = None  # of an upgrade through several minor versions, on a control-plane host

    @property
    def uses_kubespray(self) -> bool:
        """By its inventory, or by the files that kubespray has left on it."""
        return self.kubespray is not None or (self.kubelet is not None and self.kubelet.layout == "kubespray")
