# SPDX-License-Identifier: GPL-3.0-or-later
"""Weigh what the target's programs said against what the checks found."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from .._checks.cluster_unhealthy import cluster_unhealthy
from .._checks.control_plane_flag_removed import control_plane_flag_removed
from .._checks.cri_socket_mismatch import cri_socket_mismatch
from .._checks.feature_gate_removed import feature_gate_removed
from .._checks.host_unsupported import host_unsupported
from .._checks.kubeadm_arguments_invalid import kubeadm_arguments_invalid
from .._checks.kubeadm_config_api import kubeadm_config_api
from .._checks.kubelet_checkpoint_invalid import kubelet_checkpoint_invalid
from .._checks.kubelet_flag_removed import kubelet_flag_removed
from .._checks.kubelet_too_old import kubelet_too_old
from .._checks.rehearsal_refused import diagnostic, rehearsal_refused
from .._checks.runtime_cri_disabled import runtime_cri_disabled
from .._checks.upgrade_path import upgrade_path
from .._model.fleet import Host
from .._model.kubeadm import COMPONENTS, CONTROL_PLANE
from .._model.node import Node
from .._model.rehearsal import Rehearsal, Trial
from .._policy.fleet import along_route
from .._policy.rehearsal import rehearsal_of
from .._read.kubeadm.drift import key
from .future import future_host

if TYPE_CHECKING:
    from .judge import Finding, Judgement

# The checks that judge by our tables of flags and gates, and the programs that each speaks for.
_TABLES = {
    kubelet_flag_removed.id: ("kubelet",),
    control_plane_flag_removed.id: CONTROL_PLANE,
    feature_gate_removed.id: ("kubelet", *CONTROL_PLANE),
}
# The words of kubeadm and the kubelet for the causes that are not one setting.
_PROGRAMS_WORDS = {
    upgrade_path.id: "version to upgrade to",
    kubelet_too_old.id: "kubelets in this cluster that are too old",
    cluster_unhealthy.id: "ControlPlaneNodesReady",
    kubeadm_config_api.id: "uses an old API spec",
    kubeadm_arguments_invalid.id: r"^unknown flag|can not mix|failed to patch|patch file|could not apply",
    cri_socket_mismatch.id: "cri-socket annotation|multiple CRI endpoints|validate service connection",
    runtime_cri_disabled.id: r"ERROR CRI\]",
    host_unsupported.id: r"ERROR SystemVerification\]|running with swap on|cgroup v1",
    kubelet_checkpoint_invalid.id: "could not restore state from checkpoint",
}


def settle(judgement: Judgement) -> None:
    """Withdraw what a program has disproved, and make one finding of a refusal and a blocker with the same cause."""
    findings = [seen for seen in judgement.findings if not _is_disproved(seen)]
    blockers = _blockers(findings)
    confirmed: dict[int, str] = {}
    merged = set()
    for host, rehearsal, trial in _refusals(judgement):
        for seen in _same_cause(blockers, host, trial):
            confirmed.setdefault(id(seen), f"{trial.program}: {trial.message}")
            merged.add((host, diagnostic(rehearsal, trial)))
    judgement.findings = [
        replace(seen, diagnostic=replace(seen.diagnostic, confirmed=confirmed[id(seen)]))
        if id(seen) in confirmed
        else seen
        for seen in findings
        if not (seen.check is rehearsal_refused and (seen.host, seen.diagnostic) in merged)
    ]


def with_rehearsals(today: Judgement, repaired: Mapping[str, Node]) -> dict[str, Node]:
    """The nodes as repairs will leave them, each with what its rehearsal still says. It is made again after them."""
    blockers = _blockers(today.findings)
    fixable = [seen for seen in blockers if seen.diagnostic.fix]
    nodes = {}
    for host in today.fleet.judged:
        node, rehearsal = repaired[host.name], host.node.rehearsal
        if rehearsal is None:
            continue
        trials = [
            trial
            for trial in rehearsal.trials
            if not (_same_cause(blockers, host, trial) or _may_cure(fixable, host, trial))
        ]
        mended = {key(one) for one in host.node.kubeadm.drift} - {key(one) for one in node.kubeadm.drift}
        drift = rehearsal.drift and [one for one in rehearsal.drift if key(one) not in mended]
        if len(trials) < len(rehearsal.trials):  # what a refusal has kept from being tried is open too
            trials = [trial for trial in trials if trial.outcome != "not-tried"]
        nodes[host.name] = replace(node, rehearsal=replace(rehearsal, trials=trials, drift=drift))
    return nodes


def _blockers(findings: list[Finding]) -> list[Finding]:
    others = (seen for seen in findings if seen.check is not rehearsal_refused)
    return [seen for seen in others if seen.counts and seen.diagnostic.severity == "blocker"]


def _refusals(judgement: Judgement) -> Iterator[tuple[Host, Rehearsal, Trial]]:
    for host in judgement.fleet.judged:
        if rehearsal := host.node.rehearsal and rehearsal_of(along_route(host)[0]):
            yield from ((host, rehearsal, trial) for trial in rehearsal.trials if trial.outcome == "refused")


def _bears_on(seen: Finding, host: Host) -> bool:
    source = seen.diagnostic.source
    is_shared = seen.check.scope == "cluster" or (source is not None and source.kind == "ConfigMap")
    return seen.host is host or (is_shared and seen.host.cluster is host.cluster)


def _same_cause(blockers: list[Finding], host: Host, trial: Trial) -> list[Finding]:
    return [seen for seen in blockers if trial.outcome == "refused" and _bears_on(seen, host) and _names(trial, seen)]


def _names(trial: Trial, seen: Finding) -> bool:
    subject, source, words = seen.diagnostic.subject, seen.diagnostic.source, _PROGRAMS_WORDS.get(seen.check.id)
    if source and source.line and source == trial.source and (source.kind == "ConfigMap" or not subject):
        return True
    if words and trial.program not in COMPONENTS and re.search(words, trial.message):
        return True
    if subject:
        return _has_word(trial.message, subject)
    file, value = source.file if source else None, seen.diagnostic.found or ""
    if len(value) > 2 and (trial.source is None or trial.source.file == file) and _has_word(trial.message, value):
        return True
    # A file is the cause only where the refusal was not traced to a line.
    return file is not None and not (trial.source and trial.source.line) and _has_word(trial.message, file)


def _has_word(message: str, word: str) -> bool:
    return bool(re.search(rf"(?<![\w/])(?<!\w-){re.escape(word)}(?![\w/-])", message))


def _may_cure(fixable: list[Finding], host: Host, trial: Trial) -> bool:
    """No repair edits the control plane's settings. Other refusals are open unless they lie in another file."""
    sources = [seen.diagnostic.source for seen in fixable if _bears_on(seen, host)]
    if trial.outcome != "refused":
        return trial.outcome == "not-tried" and bool(sources)
    return trial.program not in COMPONENTS and any(
        trial.source is None or (source and source.file == trial.source.file) for source in sources
    )


def _is_disproved(seen: Finding) -> bool:
    """Only for the target: what today's kubelet or a later release refuses was not tried."""
    found, rehearsal = seen.diagnostic, rehearsal_of(seen.host)
    if not rehearsal or seen.check.id not in _TABLES or found.blocks_restart_of:
        return False
    given = list(_given(seen.host))
    if found.severity == "unknown":  # the target is newer than the tables
        programs = {program for program, _ in given if program in _TABLES[seen.check.id]}
    else:
        programs = {program for program, name in given if name == found.subject and found.severity == "blocker"}
    return bool(programs) and all(map(rehearsal.passed, programs))


def _given(host: Host) -> Iterator[tuple[str, str]]:
    """Each program of the host, with each flag and gate that it is set to get."""
    api, kubespray = host.cluster.api, host.node.kubespray
    is_control_plane = host.node.role == "control_plane"
    if kubespray and kubespray.future:
        host = future_host(host, kubespray.future)
    kubelet, config = host.node.kubelet, host.cluster.config
    if kubelet:
        yield from (("kubelet", flag.name) for flag in kubelet.flags)
        yield from (("kubelet", gate.name) for gate in (*kubelet.gates, *kubelet.hidden_gates))
    gates = [*(api.gates if api else ()), *(config.gates if config else ())]
    yield from ((gate.component, gate.name) for gate in gates if is_control_plane or gate.component == "kubelet")
    for component, flags in config.extra_args.items() if config and is_control_plane else ():
        yield from ((component, flag.name) for flag in flags)
