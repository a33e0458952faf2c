# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `feature-gate-removed`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

from .._base.version import MinorVersion, Version, known
from .._data import gates
from .._data.components import Refusal
from .._fixes.diagnostic import Diagnostic, Fix
from .._fixes.kubelet import RemoveKubeletGate, RemoveStoredKubeletGate
from .._formats.flags import parse_gates
from .._model.base import Gate
from .._model.fleet import Host
from .._policy.kubelet_steps import visible_kubelet
from .._policy.startup import gate_refusal, unmet_needs
from . import _removed
from ._api import unread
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
    severities=("blocker", "warning", "info", "unknown"),
    partly_needs=(KUBELET_UNIT,),
    repair=Repair(),
    role="kubelet_config",
    kubespray=WithKubespray(
        "kube_feature_gates, or the component's own list such as kubelet_feature_gates",
        rewrites_file,
        holds="arguments",
        suffixes=("_gates", "_flags", "_args"),
    ),
    later_steps=True,
)
def feature_gate_removed(host: Host) -> Verdicts:
    """A component sets a feature gate that its version or the target lacks, or refuses with that value.

    Every Kubernetes component exits on a gate that it does not know, and on a locked gate with the wrong value. From
    1.35 it also exits if a gate is on, even by default, while a gate that it needs is off.

    If only the minor version after the target refuses the gate, it is a warning, or info for a gate that others need.
    Gates are read from the kubelet's flags
    and config, the control plane's manifests, the kubeadm-config, kubelet-config and kube-proxy ConfigMaps,
    `lockstep_kubeadm_config` and kubespray's inventory.

    Fix: remove the gate. Reconcile does that only for the kubelet, and only if the target refuses the gate. It edits
    the kubelet's flags and config files, and also the kubelet-config ConfigMap, from which an upgrade would bring the
    gate back. A misspelt gate and a gate that others need are left to you, because removing one loses what it was for.

    Quiet: the gate is locked to the value that it is given. A name that no release has is judged from 1.29 on, and
    not where a running component has accepted it.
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
    accepted = _accepted(host)
    found = [*(_unknown(host, place) for place in places if place.gate.name not in accepted), *_unmet(host, places)]
    yield from dict.fromkeys(filter(None, found))
    if places and (unknown := _removed.beyond_data(host, "feature gates")):
        yield unknown
    yield from unread(host, "the kube-proxy ConfigMap", "proxy_config")


def _refusal(gate: Gate, minor_version: MinorVersion) -> Refusal | None:
    refusal = gate_refusal(gate, minor_version)
    # Patch releases bring gates to older minors, which the data does not know.
    backported = (
        refusal and refusal.reason == "not-yet" and known(refusal.minor).minor - minor_version[1] <= _SUPPORTED_MINORS
    )
    return None if backported else refusal


def _accepted(host: Host) -> set[str]:
    """The gates of running components. A vendor's build or a late patch release may have more than the data."""
    kubelet, kubeadm, api = host.node.kubelet, host.node.kubeadm, host.cluster.api
    mirrors = (api.pods if api else None) or ()
    running = {pod.component for pod in mirrors if pod.node == kubeadm.node_name and not pod.stopped}
    loaded = kubelet.gates if kubelet and kubelet.running and not kubelet.pending_kind else []
    return {gate.name for gate in (*loaded, *(one for pod in kubeadm.pods if pod.name in running for one in pod.gates))}


def _unknown(host: Host, place: _Place) -> Diagnostic | None:
    name = place.gate.name
    incompatibility = _removed.first_incompatibility(
        host,
        place.today,
        lambda minor_version: Refusal("unknown", "") if gates.is_unknown(name, minor_version) else None,
    )
    if incompatibility is None:
        return None
    meant = gates.nearest(name)
    remedy = f"If you meant {meant}, correct the name. {place.remedy}" if meant else place.remedy
    return _diagnostic(replace(place, remedy=remedy, fix=None), incompatibility)


def _unmet(host: Host, places: list[_Place]) -> Iterator[Diagnostic]:
    """Each set of gates that a component reads together is judged by itself."""
    sets: dict[tuple[str, str, bool], list[_Place]] = {}
    for place in places:
        sets.setdefault((place.subject, place.gate.component, place.today is None), []).append(place)
    kubelet = visible_kubelet(host)
    of_flags = parse_gates("kubelet", kubelet.flags) if kubelet else []
    for first, *others in sets.values():
        together = [place.gate for place in (first, *others)]
        if kubelet and together == [*kubelet.gates, *kubelet.hidden_gates]:
            # The kubelet verifies the gates of its flags before it reads its config.
            yield from _unmet_among(host, first, of_flags)
            together = kubelet.gates
        elif first.gate.component == "kubelet" and first.gate.source and first.gate.source.kind == "ConfigMap":
            together += of_flags
        elif first.today and (pod := host.node.kubeadm.pod(first.gate.component)):
            together = pod.gates
        yield from _unmet_among(host, first, together)


def _unmet_among(host: Host, place: _Place, together: list[Gate]) -> Iterator[Diagnostic]:
    found = _removed.first_incompatibility(
        host, place.today, lambda minor_version: Refusal("needed", "") if unmet_needs(together, minor_version) else None
    )
    if found is None:
        return
    for needed, (gate, dependents) in unmet_needs(together, found.minor_version).items():
        names = ", ".join(dependents)
        yield Diagnostic(
            "info" if found.later else "blocker",
            f"{gate.component} {found.minor} does not start with the gate {needed} off and {names} on",
            f"In the same place, set {needed} to true, or set {names} to false.",
            found=f"{gate.name}={str(gate.enabled).lower()}",
            source=gate.source,
            subject=gate.name,
            blocks_restart_of="kubelet" if found.today and gate.component == "kubelet" else None,
        )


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
