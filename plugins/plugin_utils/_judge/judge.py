# SPDX-License-Identifier: GPL-3.0-or-later
"""Run every check over a fleet."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import product

from ...module_utils._common._serve import describe_bug, frames
from .._checks._registry import Check, all_checks
from .._checks.node_not_in_inventory import node_not_in_inventory
from .._checks.node_unreachable import node_unreachable
from .._fixes.diagnostic import Diagnostic, Fix, Skip
from .._model.fleet import Cluster, Host
from .._model.options import Waiver
from .._model.route import Step
from .._policy.fleet import Fleet
from .._policy.waivers import waiver_for
from .advice import advise
from .future import future_host, is_same_fault, traced
from .rehearsal import settle
from .route import add_steps


@dataclass(frozen=True)
class Finding:
    """One diagnostic on one host."""

    check: Check
    host: Host
    diagnostic: Diagnostic
    waiver: Waiver | None = None
    carries_fix: bool = True  # of the hosts that share a cluster's diagnostic, one carries out the fix
    step: Step | None = None  # of the cluster's route: the first that this stops
    later_fix: Fix | None = None  # what kubeadm_upgrade does about it when it comes to that step

    @property
    def counts(self) -> bool:
        return self.waiver is None and not self.diagnostic.opt_in


@dataclass
class Judgement:
    fleet: Fleet
    findings: list[Finding] = field(default_factory=list)
    skipped: dict[tuple[str, str], list[str]] = field(default_factory=dict)  # hosts by check and reason
    hidden: dict[tuple[str, str], list[str]] = field(default_factory=dict)  # hosts by check and the check that hides it
    tracebacks: list[str] = field(default_factory=list)  # of checks that raised an exception, for -vvv


def judge(fleet: Fleet) -> Judgement:
    judgement = _judge(fleet, all_checks().values())
    add_steps(judgement, _judge)
    _record_hidden(judgement)
    return judgement


def _judge(fleet: Fleet, checks: Iterable[Check]) -> Judgement:
    judgement = Judgement(fleet)
    for check in checks:
        for hosts, verdict in _verdicts(check, judgement):
            if isinstance(verdict, Skip):
                judgement.skipped.setdefault((check.id, verdict.reason), []).extend(host.name for host in hosts)
            elif hosts:
                judgement.findings += _findings_of(check, hosts, verdict)
    settle(judgement)
    return judgement


def judge_without_inventory(fleet: Fleet) -> Judgement:
    """Judge saved reports when no inventory says which hosts there should be, so that a report may be missing."""
    judgement = judge(fleet)
    reason = "no inventory was given, so a missing report might not be noticed"
    judgement.skipped["all", reason] = [host.name for host in fleet.hosts]
    # A Node that no report holds is then the only sign of a missing report.
    judgement.findings = [
        replace(finding, diagnostic=replace(finding.diagnostic, severity="unknown"))
        if finding.check is node_not_in_inventory
        else finding
        for finding in judgement.findings
    ]
    # A worker may not list Nodes, so without a control plane there is not even that sign.
    missing = Diagnostic("unknown", "no report holds a control-plane host of this cluster", "Add the missing reports.")
    for cluster in fleet.clusters:
        joined = [host for host in cluster.hosts if host.node.kubeadm.joined]
        if not any(host.node.role == "control_plane" for host in joined):
            judgement.findings += [Finding(node_unreachable, host, missing) for host in joined]
    return judgement


def judge_host(host: Host) -> list[Finding]:
    """What the host checks say of one host, such as one with planned edits."""
    return [
        finding
        for check in all_checks().values()
        if check.scope != "cluster"
        for verdict in _of_host(check, host, [])
        if isinstance(verdict, Diagnostic)
        for finding in _findings_of(check, [host], verdict)
    ]


def _record_hidden(judgement: Judgement) -> None:
    """Note where another check's finding keeps a check from judging all or part of a host."""
    found = {(finding.check.id, finding.host.name) for finding in judgement.findings}
    for check, host in product(all_checks().values(), judgement.fleet.judged):
        missing = (need for need in (*check.needs, *check.partly_needs) if need.is_missing(host))
        for cause in dict.fromkeys(cause for need in missing for cause in need.hidden_by):
            if (cause, host.name) in found:
                judgement.hidden.setdefault((check.id, cause), []).append(host.name)


def _verdicts(check: Check, judgement: Judgement) -> Iterator[tuple[list[Host], Diagnostic | Skip]]:
    fleet = judgement.fleet
    if check.scope != "cluster":
        for host in fleet.judged if check.scope == "host" else fleet.hosts:
            yield from (([host], verdict) for verdict in _of_host(check, host, judgement.tracebacks))
        return
    for cluster in fleet.clusters:
        by_name = {host.name: host for host in cluster.hosts}
        for verdict in _run(check, cluster, judgement.tracebacks):
            named = verdict.hosts if isinstance(verdict, Diagnostic) else ()
            hosts = [by_name[name] for name in named if name in by_name] or cluster.hosts
            yield hosts, advise(hosts[0], check, verdict) if hosts and isinstance(verdict, Diagnostic) else verdict


def _of_host(check: Check, host: Host, tracebacks: list[str]) -> list[Diagnostic | Skip]:
    """What the check says of the host today and, if it is kubespray's, of the host as kubespray will leave it."""
    verdicts, kubespray, declared = _run(check, host, tracebacks), host.node.kubespray, check.kubespray
    if kubespray is None or declared is None:
        return verdicts
    skips = [each for each in verdicts if isinstance(each, Skip)]
    today = [advise(host, check, each) for each in verdicts if isinstance(each, Diagnostic)]
    future = kubespray.future
    for verdict in _run(check, future_host(host, future), tracebacks) if future and declared.rendered else ():
        coming = traced(kubespray, future, declared, verdict) if future and isinstance(verdict, Diagnostic) else None
        if coming is None:
            continue
        # Today's is not put right after all, if kubespray writes the same again.
        today = [each for each in today if not (each.severity == "info" and is_same_fault(each, coming))]
        if not any(each.source == coming.source and is_same_fault(each, coming) for each in today):
            today.append(coming)
    return [*today, *skips]


def _run(check: Check, subject: Host | Cluster, tracebacks: list[str]) -> list[Diagnostic | Skip]:
    try:
        return check.run(subject)
    except Exception as error:  # one odd host must not cost the verdict on all the others
        tracebacks.append("\n".join(frames(error)))
        summary = f"the check met something it did not expect ({describe_bug(error)})"
        return [Diagnostic("unknown", summary, "Check this by hand, and report it as a bug in lockstep.k8s.")]


def _findings_of(check: Check, hosts: list[Host], diagnostic: Diagnostic) -> list[Finding]:
    waivers = [waiver_for(check.id, host, diagnostic.nodes, diagnostic.object) for host in hosts]
    if diagnostic.fix and any(waivers) and not all(waivers):
        # The one repair would change the cluster for the waived hosts too.
        remedy = f"{diagnostic.remedy} It is not repaired while it is waived for some of its hosts."
        diagnostic = replace(diagnostic, fix=None, remedy=remedy)
    return [Finding(check, host, diagnostic, one, host is hosts[0]) for host, one in zip(hosts, waivers, strict=True)]
