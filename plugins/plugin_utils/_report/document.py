# SPDX-License-Identifier: GPL-3.0-or-later
"""Build report.json from a judgement. Every other format is made from this document."""

from __future__ import annotations

import datetime
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any

from .._base import imageref
from .._base.secrets import mask_args
from .._base.shapes import Json
from .._checks._registry import all_checks
from .._judge.judge import Finding, Judgement
from .._model.base import Setting, Source
from .._model.codec import encode
from .._model.fleet import Cluster, Host
from .._model.node import Node
from .._model.options import Options
from .._plan.selection import extra_arguments
from .._policy.images.sources import cluster_images, mirror_list
from .._policy.waivers import has_expired
from . import rehearsal
from .command import Commands, Invocation
from .digest import SEVERITIES
from .missing_images import with_missing_images_merged

SCHEMA_VERSION = 1
_FAILING = {"never": (), "blocker": ("blocker", "unknown"), "warning": ("blocker", "unknown", "warning")}
NO_HOST = "No Kubernetes host was found: none has a kubelet, and none is in a group such as kube_node."


def build_report(
    judgement: Judgement, inventory: Sequence[str] = (), notes: Iterable[str] = (), command: Invocation | None = None
) -> Json:
    judgement = with_missing_images_merged(judgement)
    fleet = judgement.fleet
    findings = _findings(judgement.findings, Commands(judgement, command or Invocation()))
    skipped = [
        {"check": check, "hosts": sorted(set(hosts)), "reason": reason}
        for (check, reason), hosts in judgement.skipped.items()
    ]
    if fleet.left_out:
        skipped.insert(0, {"check": "all", "hosts": sorted(fleet.left_out), "reason": "left out of this run"})
    # These leave the report complete: the finding that hides them is in it, and they run once that is repaired.
    hidden = [
        {"check": check, "hosts": sorted(set(hosts)), "reason": f"hidden by {cause}"}
        for (check, cause), hosts in judgement.hidden.items()
    ]
    counted = [seen for seen in judgement.findings if seen.counts]
    verdict = _verdict(counted) if fleet.clusters else "unknown"
    tally = Counter("waived" if finding["waived"] else finding["severity"] for finding in findings)
    targets = {str(cluster.final_target) for cluster in fleet.clusters if cluster.target}
    nothing_found = not fleet.clusters and not counted
    return {
        "schema_version": SCHEMA_VERSION,
        "verdict": verdict,
        "complete": not skipped,
        "generated_at": timestamp(fleet.now),
        "target_version": targets.pop() if len(targets) == 1 else None,
        "target_runtimes": sorted({name for host in fleet.hosts if (name := _next_runtime(host))}),
        "failed": fails(judgement),
        "counts": {name: tally[name] for name in (*SEVERITIES, "waived")},
        "clusters": [_cluster(cluster, counted) for cluster in fleet.clusters],
        "findings": findings,
        "skipped": skipped + hidden,
        "notes": list(dict.fromkeys([*([NO_HOST] * nothing_found), *notes, *fleet.notes, *_lapsed(judgement)])),
        "images": sorted({image for cluster in fleet.clusters for image in cluster_images(cluster)}),
        "mirror": mirror_list(fleet.clusters),
        "repairs": [],
        "inventory_patch": None,
        "inventory": sorted(inventory or [host.name for host in fleet.hosts]),
        "nodes": {host.name: _saved_node(host) for host in sorted(fleet.hosts, key=lambda host: host.name)},
    }


def fails(judgement: Judgement, among: Collection[Finding] | None = None, at_least: str = "never") -> bool:
    """Whether lockstep_fail_on fails the run, for all findings or only for some."""
    floor, hosts = _FAILING[at_least], judgement.fleet.hosts
    if not judgement.fleet.clusters:
        return bool(floor) or not hosts or any(host.options.fail_on != "never" for host in hosts)
    return any(
        seen.counts and seen.diagnostic.severity in (*floor, *_FAILING[seen.host.options.fail_on])
        for seen in (judgement.findings if among is None else among)
    )


def timestamp(seconds: float) -> str:
    return datetime.datetime.fromtimestamp(seconds, datetime.timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


def describe_node(node: Node) -> Json:
    """The keys of a node that are part of the interface."""
    runtime, kubelet = node.runtime, node.kubelet
    return {
        "role": node.role,
        "runtime": runtime
        and {
            "name": runtime.name,
            "version": runtime.version,
            "loads": runtime.loads,
            "cri_enabled": runtime.cri_enabled,
            "sandbox_image": _value(runtime.sandbox_image),
            "cgroup_driver": _value(runtime.cgroup_driver),
        },
        "kubelet": kubelet and {"version": kubelet.version, "args": kubelet.args, "endpoint": _value(kubelet.endpoint)},
    }


def describe_sources(node: Node) -> Json:
    """What node_info adds: where each value is written, and what keeps a service from starting."""
    runtime, kubelet = node.runtime, node.kubelet
    settings = {
        "sandbox_image": runtime.sandbox_image if runtime else None,
        "cgroup_driver": runtime.cgroup_driver if runtime else None,
        "endpoint": kubelet.endpoint if kubelet else None,
    }
    problems = (part.problem for part in (runtime, kubelet) if part and part.problem)
    return {
        "distribution": node.distribution,
        "joined": node.kubeadm.joined,
        "kubeadm_version": node.kubeadm.version,
        "sources": {name: _place(setting.source if setting else None) for name, setting in settings.items()},
        "problems": [{"message": problem.message, "source": _place(problem.source)} for problem in problems],
    }


def _place(source: Source | None) -> Json | None:
    return {"file": source.file, "line": source.line} if source else None


def _value(setting: Setting | None) -> str | None:
    return setting.value if setting else None


def _saved_node(host: Host) -> Json:
    node = host.node
    pause = imageref.parse(_value(node.runtime.sandbox_image)) if node.runtime else None
    return {
        "cluster": host.cluster.name or None,
        **describe_node(node),
        "repository": pause.repository if pause else None,
        "rehearsal": rehearsal.describe(node),
        "read_at": timestamp(node.read_at or host.cluster.now),
        "options": encode(_saved_options(host.options)),
        "facts": encode(_saved_facts(node)),
    }


def _saved_facts(node: Node) -> Node:
    """kubeadm's arguments are run as they were given, so they are masked only here."""
    if not node.kubeadm.steps:
        return node
    steps = {name: replace(step, arguments=mask_args(step.arguments)) for name, step in node.kubeadm.steps.items()}
    return replace(node, kubeadm=replace(node.kubeadm, steps=steps))


def _saved_options(options: Options) -> Options:
    return replace(
        options,
        package_repository=None,
        report_dir=None,
        rehearse=None,
        from_reports=[],
        drain_options=options.drain_options and mask_args(options.drain_options),
        kubeadm_options=options.kubeadm_options and mask_args(options.kubeadm_options),
        kubeadm_apply_options=options.kubeadm_apply_options and mask_args(options.kubeadm_apply_options),
    )


def _next_runtime(host: Host) -> str | None:
    runtime, version = host.node.next_runtime, host.options.target_runtime_version
    return f"{runtime.name} {version}" if runtime and version else None


def _verdict(counted: Iterable[Finding]) -> str:
    severities = {seen.diagnostic.severity for seen in counted}
    return "blocked" if "blocker" in severities else "unknown" if "unknown" in severities else "ready"


def _cluster(cluster: Cluster, counted: list[Finding]) -> Json:
    # A host that could not be read may belong to any cluster.
    own = (seen for seen in counted if seen.host.cluster is cluster or seen.host.node.unreachable)
    return {
        "name": cluster.name,
        "verdict": _verdict(own),
        "version": str(cluster.version) if cluster.version else None,
        "target_version": str(cluster.final_target) if cluster.target else None,
        "repository": _value(cluster.repository),
        "hosts": sorted(host.name for host in cluster.hosts),
        "route": _route(cluster) if cluster.route else None,
    }


def _route(cluster: Cluster) -> Json:
    steps = [
        {
            "version": str(step),
            "origin": step.origin,
            "assumed_version": None if step.is_exact else str(step.version),
            "kubespray": [f"v{release}" for release in step.kubespray],
            "done": step.done,
        }
        for step in cluster.route
    ]
    return {"steps": steps, "later_checks": [check.id for check in all_checks().values() if check.later_steps]}


def _findings(found: Iterable[Finding], commands: Commands) -> list[Json]:
    merged: dict[tuple[Any, ...], Json] = {}
    sharing: dict[tuple[Any, ...], list[Finding]] = defaultdict(list)
    for seen in found:
        diagnostic, waiver = seen.diagnostic, seen.waiver
        if diagnostic.opt_in:
            continue
        arguments = extra_arguments(seen)
        wording = (
            diagnostic.severity,
            diagnostic.summary,
            diagnostic.found,
            diagnostic.expected,
            diagnostic.source,
            diagnostic.remedy,
            diagnostic.object,
            seen.step,
        )
        key = (seen.check.id, *wording, diagnostic.fix is None, waiver and (waiver.reason, waiver.until), arguments)
        if key not in merged:
            merged[key] = {
                "check": seen.check.id,
                "severity": diagnostic.severity,
                "hosts": [],
                "summary": diagnostic.summary,
                "found": diagnostic.found,
                "expected": diagnostic.expected,
                "source": _place(diagnostic.source),
                "object": diagnostic.object,
                "before_step": str(seen.step) if seen.step else None,
                "confirmed": None,
                "why": seen.check.why,
                "remedy": diagnostic.remedy,
                "fixable": diagnostic.fix is not None,
                "repair_with": arguments,
                "command": None,
                "waived": waiver is not None,
                "waiver": waiver and {"reason": waiver.reason, "until": waiver.until},
                "docs": f"docs/checks/{seen.check.id}.md",
            }
        sharing[key].append(seen)
    for key, finding in merged.items():
        finding["hosts"] = sorted({seen.host.name for seen in sharing[key]})
        finding["confirmed"] = next(filter(None, (seen.diagnostic.confirmed for seen in sharing[key])), None)
        if finding["fixable"] and not finding["waived"]:
            finding["command"] = commands.of(sharing[key])
    return sorted(merged.values(), key=lambda f: (f["waived"], SEVERITIES.index(f["severity"]), f["check"], f["hosts"]))


def _lapsed(judgement: Judgement) -> list[str]:
    return [
        f"The waiver of {waiver.check} ended on {waiver.until}, so it no longer applies."
        for host in judgement.fleet.hosts
        for waiver in host.options.ignore
        if has_expired(waiver, judgement.fleet.now)
    ]
