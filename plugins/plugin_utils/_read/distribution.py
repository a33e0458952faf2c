# SPDX-License-Identifier: GPL-3.0-or-later
"""Recognise Kubernetes distributions that generate their own settings, which we do not model."""

from __future__ import annotations

from .._model.evidence import Evidence
from .._model.kubelet import Kubelet

_UNIT_DIRECTORIES = ("/etc/systemd/system", "/usr/local/lib/systemd/system", "/usr/lib/systemd/system")
_UNITS = {
    "k3s": ("k3s", "k3s-agent"),
    "RKE2": ("rke2-server", "rke2-agent"),
    "k0s": ("k0scontroller", "k0sworker"),
    "the MicroK8s snap": ("snap.microk8s.daemon-kubelite", "snap.microk8s.daemon-kubelet"),
    "a Kubernetes snap": ("snap.kubelet.daemon", "snap.k8s.kubelet"),
}
_DIRECTORIES = {
    "k3s": "/var/lib/rancher/k3s",
    "RKE2": "/var/lib/rancher/rke2",
    "the MicroK8s snap": "/var/snap/microk8s",
}
_VERSION_SUFFIXES = {"k3s": "+k3s", "RKE2": "+rke2", "k0s": "+k0s"}


def other_distribution(evidence: Evidence, kubelet: Kubelet | None, joined: bool) -> str | None:
    if kubelet:
        if (kubelet.binary or "").startswith("/snap/"):
            return "a Kubernetes snap"
        marked = [name for name, mark in _VERSION_SUFFIXES.items() if mark in (kubelet.version or "")]
        if marked or joined:  # on a joined kubeadm node, another distribution's files are leftovers
            return marked[0] if marked else None
    present = {name for directory in _UNIT_DIRECTORIES for name in evidence.files.get(directory).names}
    found = [name for name, units in _UNITS.items() if any(f"{unit}.service" in present for unit in units)]
    if not found and kubelet is None:
        found = [name for name, directory in _DIRECTORIES.items() if evidence.files.get(directory).kind == "directory"]
    return found[0] if found else None
