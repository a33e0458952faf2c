# SPDX-License-Identifier: GPL-3.0-or-later
"""Interpret one host's evidence."""

from __future__ import annotations

import time
from collections.abc import Collection
from dataclasses import replace

from .._model.evidence import Evidence
from .._model.kubeadm import Kubeadm
from .._model.kubelet import Kubelet
from .._model.node import Machine, Node
from .._model.options import Options
from .disk import read_disks
from .distribution import other_distribution
from .etcd import read_etcd
from .faults import read_fault_files, read_helpers
from .journal import read_interrupted
from .kubeadm.kubeadm import has_joined, read_kubeadm
from .kubelet.kubelet import read_kubelet
from .packages.packages import read_packages
from .probes import with_probes
from .route import read_route
from .runtime.images import read_images
from .runtime.runtime import read_runtime

_CONTROL_PLANE_GROUPS = {
    "kube_control_plane",
    "kube_master",
    "control_plane",
    "control_planes",
    "controlplane",
    "k8s_control_plane",
    "k8s_masters",
    "master",
    "masters",
}
_WORKER_GROUPS = {"kube_node", "k8s_cluster", "k8s_nodes", "k8s_workers", "worker", "workers"}


def read_node(name: str, evidence: Evidence, options: Options, groups: Collection[str] = ()) -> Node:
    machine = evidence.ask("machine")
    node = Node(
        name,
        live=evidence.live,
        read_at=time.time(),
        machine=Machine(**machine) if machine else None,
        identity=evidence.ask("identity"),
    )
    joined = has_joined(evidence.files)
    kubelet = read_kubelet(evidence, joined)
    distribution = other_distribution(evidence, kubelet, joined)
    if distribution:
        return replace(node, distribution=distribution)
    kubeadm = read_kubeadm(evidence, kubelet, options)
    runtime = read_runtime(evidence, kubelet, kubeadm)
    upgraded = options.target_runtime_version if runtime else None
    packages = read_packages(evidence)
    node = replace(
        node,
        role=options.role or _role(kubelet, kubeadm, groups),
        kubelet=kubelet,
        kubeadm=kubeadm,
        runtime=runtime,
        next_runtime=read_runtime(evidence, kubelet, kubeadm, upgraded) if upgraded else None,
        sockets=evidence.ask("sockets"),
        packages=packages,
        images=read_images(evidence, runtime),
        interrupted=read_interrupted(evidence),
        etcd=read_etcd(evidence),
        disks=read_disks(evidence, kubelet, runtime, packages, options.etcd_snapshot_dir),
        helpers=read_helpers(evidence, runtime),
        fault_files=read_fault_files(evidence.files, kubelet),
        route=read_route(evidence.files, options) if kubeadm.pod("kube-apiserver") else None,
    )
    return with_probes(node, evidence.answers.get("probe", {}))


def _role(kubelet: Kubelet | None, kubeadm: Kubeadm, groups: Collection[str]) -> str | None:
    """What the host runs outranks its groups."""
    if kubeadm.pod("kube-apiserver"):
        return "control_plane"
    if kubelet and kubeadm.joined:
        return "worker"
    if kubelet and kubeadm.pod("etcd"):
        return "etcd"
    names = {group.replace("-", "_") for group in groups}
    if names & _CONTROL_PLANE_GROUPS:
        return "control_plane"
    if names & _WORKER_GROUPS:
        return "worker"
    if kubelet is None:
        return None
    if "etcd" in names:
        return "etcd"
    return "control_plane" if kubeadm.given and kubeadm.given.version else "worker"
