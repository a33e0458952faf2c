# SPDX-License-Identifier: GPL-3.0-or-later
"""The wording that the terminal, HTML and JUnit reports share."""

from __future__ import annotations

from collections import Counter

from .._base.shapes import Json
from .._base.text import count, host_list
from .._checks.upgrade_path import upgrade_path
from . import outcome

Report = Json
ReportFinding = Json

SEVERITIES = ("blocker", "unknown", "warning", "info")
_STATUS_WORDS = {"pass": "pass", "warning": "warn", "blocker": "fail", "unknown": "unknown"}


def level(finding: ReportFinding) -> str:
    return "waived" if finding["waived"] else str(finding["severity"])


def ordered(report: Report) -> list[ReportFinding]:
    """Blockers first and waived findings last; within a check, the most hosts first.

    upgrade-path leads, because the others depend on the target.
    """
    levels = (*SEVERITIES, "waived")
    return sorted(
        report["findings"],
        key=lambda one: (levels.index(level(one)), one["check"] != upgrade_path.id, one["check"], -len(one["hosts"])),
    )


def headline(report: Report) -> str:
    """Such as `BLOCKED for Kubernetes 1.34.3 (incomplete)`."""
    words = [report["verdict"].upper(), "today" if outcome.has_projection(report) else "", targets(report)]
    return " ".join(filter(None, [*words, "" if report["complete"] else "(incomplete)"]))


def targets(report: Report) -> str:
    names = [f"Kubernetes {report['target_version']}"] if report["target_version"] else []
    names += report.get("target_runtimes", [])
    return f"for {' and '.join(names)}" if names else ""


def verdict_lines(report: Report) -> list[str]:
    """The verdict, with what the run did or would do."""
    result = outcome.sentence(report)
    if not result:
        return [f"{headline(report)}: {finding_counts(report)}"]
    if not outcome.has_projection(report):
        return [f"{headline(report)}: {result}", f"findings: {finding_counts(report)}"]
    after = report["after_repairs"]
    return [
        f"{headline(report)}: {finding_counts(report)}",
        f"{after['verdict'].upper()} after the planned repairs: {finding_counts(after)}",
    ]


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
    statuses.update((host, status) for host, status in outcome.statuses(report).items() if host in statuses)
    return statuses


def node_counts(report: Report) -> str:
    tally = Counter(node_statuses(report).values())
    parts = [f"{tally[status]} {word}" for status, word in _STATUS_WORDS.items()]
    if tally["unjudged"]:
        parts.append(f"{tally['unjudged']} not judged")
    return f"{count(len(report['nodes']), 'node')}: {', '.join(parts)}"


def counted_hosts(hosts: list[str]) -> str:
    return host_list(hosts) + (f" ({len(hosts)} in all)" if len(hosts) > 3 else "")


def place(finding: ReportFinding) -> str:
    source = finding["source"]
    if not source:
        return ""
    return f"{source['file']}:{source['line']}" if source.get("line") else str(source["file"])


def waiver_text(finding: ReportFinding) -> str:
    waiver = finding.get("waiver") or {}
    until = f" until {waiver['until']}" if waiver.get("until") else ""
    return f"waived{until}" + (f": {waiver['reason']}" if waiver.get("reason") else "")


def command_notes(finding: ReportFinding) -> list[str]:
    """The sentences below a finding's command."""
    withheld, also = finding["command"]["withheld"], finding["command"]["also_repairs"]
    notes = [f"First add what is not shown here: {', '.join(withheld)}."] if withheld else []
    notes += [f"It also repairs these hosts' other findings of {', '.join(also)}."] if also else []
    return [*notes, "This previews the repair. To make it, run it again without --check."]


def remaining(report: Report, finding: ReportFinding) -> list[str] | None:
    """In check mode, the hosts that would still have this finding after the planned repairs."""
    if not outcome.has_projection(report):
        return None
    identity = _identity(finding)
    after = (one for one in report["after_repairs"]["findings"] if _identity(one) == identity)
    return sorted({host for one in after for host in one["hosts"]}.intersection(finding["hosts"]))


def uncovered(report: Report) -> list[ReportFinding]:
    """In check mode, the findings that show only once the planned repairs are made."""
    if not report.get("after_repairs"):
        return []
    today = {(_identity(finding), host) for finding in report["findings"] for host in finding["hosts"]}
    return [
        {**finding, "hosts": hosts, "command": None}
        for finding in ordered(report["after_repairs"])
        if (hosts := [host for host in finding["hosts"] if (_identity(finding), host) not in today])
    ]


def _identity(finding: ReportFinding) -> tuple[str, ...]:
    """What identifies a finding before and after the repairs. An edit moves lines, so the line is left out."""
    return (finding["check"], level(finding), finding["summary"])


def fate(report: Report, finding: ReportFinding) -> str:
    """What the real run would make of one of today's findings."""
    hosts = remaining(report, finding)
    if hosts is None or finding["waived"]:
        return ""
    if not hosts:
        return "the real run would clear this"
    where = "" if len(hosts) == len(finding["hosts"]) else f" on {host_list(hosts)}"
    return f"the real run would leave this{where}"


def finding_fields(finding: ReportFinding, after: str = "") -> list[tuple[str, str]]:
    """The labelled lines below a finding's summary."""
    hosts, command = finding["hosts"], finding.get("command")
    fields = [
        ("nodes", counted_hosts(hosts)),
        ("step", finding.get("before_step")),
        ("object", finding.get("object")),
        ("at", place(finding)),
        ("found", finding["found"]),
        ("want", finding["expected"]),
        ("tried", finding.get("confirmed") and f"confirmed by {finding['confirmed']}"),
        ("after", after),
        ("why", finding.get("why")),
        ("fix", finding["remedy"]),
        ("run", "\n".join([" ".join(command["parts"]), *command_notes(finding)]) if command else ""),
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
