# SPDX-License-Identifier: GPL-3.0-or-later
"""What every format says about a report, so that all of them say it alike."""

from __future__ import annotations

import re
import shlex
from collections import Counter
from typing import Any

from .text import count, host_list

Report = dict[str, Any]
Finding = dict[str, Any]

SEVERITIES = ("blocker", "unknown", "warning", "info")
_STATUS_WORDS = {"pass": "pass", "warning": "warn", "blocker": "fail", "unknown": "unknown"}
_PLAIN_HOST = re.compile(r"\w[\w.-]*", re.ASCII)
_LONGEST_LIMIT = 78


def level(finding: Finding) -> str:
    return "waived" if finding["waived"] else str(finding["severity"])


def ordered(report: Report) -> list[Finding]:
    """Blockers first and waived findings last; within a check, the most hosts first."""
    levels = (*SEVERITIES, "waived")
    return sorted(report["findings"], key=lambda one: (levels.index(level(one)), one["check"], -len(one["hosts"])))


def headline(report: Report) -> str:
    """Such as `BLOCKED for Kubernetes 1.34.3 (incomplete)`."""
    target = f" for Kubernetes {report['target_version']}" if report["target_version"] else ""
    return f"{report['verdict'].upper()}{target}" + ("" if report["complete"] else " (incomplete)")


def finding_counts(report: Report) -> str:
    counts = report["counts"]
    parts = [count(counts["blocker"], "blocker"), count(counts["warning"], "warning"), f"{counts['unknown']} unknown"]
    return ", ".join(parts + [f"{counts[name]} {name}" for name in ("info", "waived") if counts[name]])


def node_statuses(report: Report) -> dict[str, str]:
    """Each node's worst severity that counts, else `pass`, or `unjudged` for a host without Kubernetes."""
    statuses = {name: "pass" if node["role"] else "unjudged" for name, node in report["nodes"].items()}
    for finding in reversed(ordered(report)):
        if level(finding) in _STATUS_WORDS:
            statuses.update((host, finding["severity"]) for host in finding["hosts"] if host in statuses)
    return statuses


def node_counts(report: Report) -> str:
    tally = Counter(node_statuses(report).values())
    parts = [f"{tally[status]} {word}" for status, word in _STATUS_WORDS.items()]
    if tally["unjudged"]:
        parts.append(f"{tally['unjudged']} not judged")
    return f"{count(len(report['nodes']), 'node')}: {', '.join(parts)}"


def place(finding: Finding) -> str:
    source = finding["source"]
    if not source:
        return ""
    return f"{source['file']}:{source['line']}" if source.get("line") else str(source["file"])


def waiver_text(finding: Finding) -> str:
    waiver = finding.get("waiver") or {}
    until = f" until {waiver['until']}" if waiver.get("until") else ""
    return f"waived{until}" + (f": {waiver['reason']}" if waiver.get("reason") else "")


def repair_words(report: Report, finding: Finding) -> list[str]:
    """The command that previews a repair, in pieces that belong on one line each. Empty if there is no repair."""
    if not finding["fixable"] or finding["waived"]:
        return []
    words = ["ansible-playbook lockstep.k8s.reconcile"]
    extra = finding.get("repair_with") or ""
    if limit := _limit(report, finding["hosts"]):
        words.append(f"--limit {limit}")
    if report["target_version"] and "lockstep_target_version" not in extra:
        words.append(f"-e lockstep_target_version={shlex.quote(report['target_version'])}")
    return [*words, *filter(None, re.split(r" (?=-e )", extra)), "--check --diff"]


def _limit(report: Report, hosts: list[str]) -> str:
    """The hosts with their control planes, without which reconcile may not learn what is wanted of them."""
    nodes = report["nodes"]
    clusters = {nodes[host]["cluster"] for host in hosts if host in nodes}
    planes = [name for name, node in nodes.items() if node["role"] == "control_plane" and node["cluster"] in clusters]
    names = dict.fromkeys([*planes, *hosts])
    limit = ",".join(names)
    # A name may mean something else to a shell, or in a pattern.
    return limit if len(limit) <= _LONGEST_LIMIT and all(map(_PLAIN_HOST.fullmatch, names)) else ""


def finding_fields(report: Report, finding: Finding) -> list[tuple[str, str]]:
    """The labelled lines below a finding's summary."""
    hosts = finding["hosts"]
    fields = [
        ("nodes", host_list(hosts) + (f" ({len(hosts)} in all)" if len(hosts) > 3 else "")),
        ("at", place(finding)),
        ("found", finding["found"]),
        ("want", finding["expected"]),
        ("why", finding.get("why")),
        ("fix", finding["remedy"]),
        ("run", " ".join(repair_words(report, finding))),
        ("docs", finding.get("docs")),
    ]
    return [(label, text) for label, text in fields if text]


def skips_by_reason(report: Report) -> list[tuple[str, list[str], list[str]]]:
    """Each reason, with the checks and the hosts that it left out."""
    merged: dict[str, tuple[set[str], set[str]]] = {}
    for skip in report["skipped"]:
        checks, hosts = merged.setdefault(skip["reason"], (set(), set()))
        checks.add("all checks" if skip["check"] == "all" else skip["check"])
        hosts.update(skip["hosts"])
    return [(reason, sorted(checks), sorted(hosts)) for reason, (checks, hosts) in merged.items()]
