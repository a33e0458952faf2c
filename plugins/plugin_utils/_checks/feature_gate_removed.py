# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `feature-gate-removed`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

from .._base.version import MinorVersion, Version, known
from .._data.components import Refusal
from .._fixes.diagnostic import Diagnostic, Fix
from .._fixes.kubelet import RemoveKubeletGate, RemoveStoredKubeletGate
from .._model.base import Gate
from .._model.fleet import Host
from .._policy.kubelet_steps import visible_kubelet
from .._policy.startup import gate_refusal
from . import _removed
from ._kubespray import WithKubespray, rewrites_file
from ._needs import KUBELET_UNIT
from ._registry import Repair, Verdicts, check
from ._removed import Incompatibility

_SUPPORTED_MINORS = 3
_MANIFEST = "Remove the gate from the manifest, and from the component's extraArgs in the kubeadm-config ConfigMap."


@dataclass(frozen=True)
class _Place:
    gate: Gate
    subject: str  # who sets it
    remedy: str
    today: Version | None = None  # the version that reads it now
    fix: Fix | None = None


@check(
    "feature-gate-removed",
    severities=("blocker", "warning", "unknown"),
    partly_needs=(KUBELET_UNIT,),
    repair=Repair(),
    role="kubelet_config",
    kubespray=WithKubespray(
        "kube_feature_gates, or the component's own list such as kubelet_feature_gates",
        rewrites_file,
        holds="arguments",
        suffixes=("_gates", "_flags", "_args"),
    ),
)
def feature_gate_removed(host: Host) -> Verdicts:
    """A component sets a feature gate that its version or the target lacks, or locks to the other value.

    Every Kubernetes component exits on a gate that it does not know, and on a locked gate with the wrong value.

    It is a warning if only the minor version after the target refuses the gate. Gates are read from the kubelet's flags
    and config, the control plane's manifests, the kubeadm-config, kubelet-config and kube-proxy ConfigMaps,
    `lockstep_kubeadm_config` and kubespray's inventory.

    Fix: remove the gate. Reconcile does that only for the kubelet, and only if the target refuses the gate. It edits
    the kubelet's flags and config files, and also the kubelet-config ConfigMap, from which an upgrade would bring the
    gate back.

    Quiet: the gate is locked to the value that it is given, or is not in the release data.
    """
    places = list(_places(host))
    seen = set()
    for place in places:
        gate = place.gate
        incompatibility = _removed.first_incompatibility(host, place.today, partial(_refusal, gate))
        if incompatibility and (gate.name, gate.source) not in seen:
            seen.add((gate.name, gate.source))
            removable = _removed.may_remove(host, place.today, partial(_refusal, gate))
            yield _diagnostic(place if removable else replace(place, fix=None), incompatibility)
    if places and (unknown := _removed.beyond_data(host, "feature gates")):
        yield unknown


def _refusal(gate: Gate, minor_version: MinorVersion) -> Refusal | None:
    refusal = gate_refusal(gate, minor_version)
    # Patch releases bring gates to older minors, which the data does not know.
    backported = (
        refusal and refusal.reason == "not-yet" and known(refusal.minor).minor - minor_version[1] <= _SUPPORTED_MINORS
    )
    return None if backported else refusal


def _places(host: Host) -> Iterator[_Place]:
    node, cluster = host.node, host.cluster
    kubelet = visible_kubelet(host)
    for gate in (*kubelet.gates, *kubelet.hidden_gates) if kubelet else ():
        remedy = "Remove the gate, then restart the kubelet."
        yield _Place(gate, "the kubelet", remedy, host.kubelet_version, RemoveKubeletGate(gate.name, gate.enabled))
    for gate in node.kubespray.gates if node.kubespray else ():
        yield _Place(gate, "the inventory", "Remove the gate from the inventory.")
    if node.kubeadm.joined:
        yield from _stored(host)
    elif node.kubeadm.given:
        for gate in node.kubeadm.given.gates:
            yield _Place(gate, gate.component, "Remove the gate from the file before you pass it to kubeadm.")
    stored = {(gate.component, gate.name) for gate in cluster.config.gates} if cluster.config else set()
    for gate in (gate for pod in node.kubeadm.pods for gate in pod.gates):
        if not (node.kubeadm.joined and (gate.component, gate.name) in stored):
            yield _Place(gate, gate.component, _MANIFEST, _removed.api_server_version(host))


def _stored(host: Host) -> Iterator[_Place]:
    cluster = host.cluster
    control_plane = host.node.role == "control_plane"
    for gate in cluster.config.gates if cluster.config and control_plane else ():
        yield _Place(gate, gate.component, _MANIFEST)
    for gate in cluster.api.gates if cluster.api else ():
        name = gate.source.file.rpartition("/")[2] if gate.source else "NAME"
        remedy = f"Remove the gate from the ConfigMap (`kubectl -n kube-system edit configmap {name}`)."
        if gate.component == "kubelet":
            fix = RemoveStoredKubeletGate(gate.name, cluster.admin.name) if cluster.admin else None
            yield _Place(gate, "the kubelets' stored config", remedy, fix=fix)
        elif control_plane:
            yield _Place(gate, gate.component, remedy)


def _diagnostic(place: _Place, incompatibility: Incompatibility) -> Diagnostic:
    gate, refusal = place.gate, incompatibility.refusal
    found = f"{gate.name}={str(gate.enabled).lower()}"
    fault = f"locks to {str(not gate.enabled).lower()}" if refusal.reason == "locked" else "does not have"
    summary = f"{place.subject} sets the gate {found}, which Kubernetes {incompatibility.minor} {fault}"
    diagnostic = Diagnostic(
        "warning" if incompatibility.later else "blocker",
        summary,
        place.remedy,
        found,
        source=gate.source,
        subject=gate.name,
    )
    return replace(
        diagnostic,
        fix=place.fix,
        blocks_restart_of="kubelet" if incompatibility.today and gate.component == "kubelet" else None,
    )
