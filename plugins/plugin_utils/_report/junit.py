# SPDX-License-Identifier: GPL-3.0-or-later
"""The report as JUnit XML. Each check is one test case, so that a CI system can follow it from run to run."""

from __future__ import annotations

from collections import defaultdict
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from .._base.text import host_list, one_line, visible
from .._checks._registry import all_checks
from . import digest, outcome, rehearsal
from .digest import Report, ReportFinding

_SUITE = "lockstep.k8s"


def render(report: Report) -> str:
    findings: dict[str, list[ReportFinding]] = defaultdict(list)
    for finding in digest.ordered(report):
        findings[finding["check"]].append(finding)
    skips: dict[str, list[str]] = defaultdict(list)
    for skip in report["skipped"]:
        skips[skip["check"]].append(skip["reason"])
    if not any(node["role"] for node in report["nodes"].values()):
        skips = defaultdict(lambda: ["no Kubernetes host was read"])

    cases = [_verdict(report)]
    cases += [_check(report, check, findings[check], skips[check]) for check in sorted({*all_checks(), *findings})]
    if report.get("repairs"):
        cases.append(_repairs(report))
    if rehearsal.trials(report):
        cases.append(_rehearsal(report))
    if report.get("run"):
        cases.append(_run(report))

    def holding(tag: str) -> str:
        return str(sum(case.find(tag) is not None for case in cases))

    totals = {"tests": str(len(cases)), "failures": holding("failure"), "errors": holding("error"), "time": "0"}
    root = Element("testsuites", totals, name=_SUITE)
    # The format's timestamps carry no zone.
    timestamp = report["generated_at"].removesuffix("Z")
    SubElement(root, "testsuite", totals, name=_SUITE, skipped=holding("skipped"), timestamp=timestamp).extend(cases)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _case(name: str, result: str | None = None, message: str = "", text: str = "") -> Element:
    """`result` is failure, error, skipped, or None for a pass."""
    case = Element("testcase", classname=_SUITE, name=name, time="0")
    if result:
        SubElement(case, result, message=one_line(message)).text = visible(text)
    elif text:
        SubElement(case, "system-out").text = visible(text)
    return case


def _verdict(report: Report) -> Element:
    lines = digest.verdict_lines(report)
    uncovered = [f"uncovered by the planned repairs: {_describe({}, one)}" for one in digest.uncovered(report)]
    skipped = [f"skipped: {reason}" for reason, _, _ in digest.skips_by_reason(report)]
    result = {"blocked": "failure", "unknown": "error"}.get(report["verdict"], "failure" if report["failed"] else None)
    text = [*lines, digest.node_counts(report), *report["notes"], *skipped, *uncovered]
    return _case("verdict", result, "; ".join(lines), "\n".join(text))


def _rehearsal(report: Report) -> Element:
    """A refusal fails the case of its check. This one says what was tried, and passes only if all of it did."""
    tried = [trial for node in report["nodes"].values() for trial in (node.get("rehearsal") or {}).get("trials", ())]
    is_open = any(trial["outcome"] in ("refused", "not-tried") for trial in tried)
    text = "\n\n".join("\n".join(block) for block in rehearsal.blocks(report, None))
    return _case("rehearsal", "skipped" if is_open else None, "not every trial was made and passed", text)


def _run(report: Report) -> Element:
    run, closing = report["run"], outcome.closing(report)
    lines = [*closing, run["message"]]
    for group in outcome.groups(report):
        lines += [f"{group.title}: {', '.join(group.hosts)}", *(f"  {label}: {text}" for label, text in group.fields())]
    result = {"failed": "failure", "running": "error"}.get(run["state"])
    return _case("run", result, " ".join(closing), "\n".join(filter(None, lines)))


def _check(report: Report, check: str, findings: list[ReportFinding], skips: list[str]) -> Element:
    if not findings:
        return _case(check, "skipped" if skips else None, "; ".join(dict.fromkeys(skips)))
    worst = findings[0]
    result = {"blocker": "failure", "unknown": "error", "waived": "skipped"}.get(digest.level(worst))
    # A warning fails its case only where it fails the run.
    if digest.level(worst) == "warning" and report["failed"] and _fails_on_warnings(report):
        result = "failure"
    message = digest.waiver_text(worst) if worst["waived"] else f"{worst['summary']} ({host_list(worst['hosts'], 60)})"
    return _case(check, result, message, "\n\n".join(_describe(report, finding) for finding in findings))


def _fails_on_warnings(report: Report) -> bool:
    return any((node["options"] or {}).get("fail_on") == "warning" for node in report["nodes"].values())


def _describe(report: Report, finding: ReportFinding) -> str:
    fields = [f"  {label}: {text}" for label, text in digest.finding_fields(finding, digest.fate(report, finding))]
    return "\n".join([f"{digest.level(finding)}: {finding['summary']}", *fields])


def _repairs(report: Report) -> Element:
    # An upgrade goes on past a refused repair that it does not need.
    wrong = (*outcome.GONE_WRONG, "refused") if report["failed"] else outcome.GONE_WRONG
    lines, failures = [], []
    for repair in report["repairs"]:
        title = outcome.repair_title(report, repair["outcome"])
        lines.append(f"{title} on {host_list(repair['hosts'])}: {repair['message'] or ''}".rstrip(": "))
        failures += lines[-1:] if repair["outcome"] in wrong else []
    return _case("repairs", "failure" if failures else None, "; ".join(failures[:1]), "\n".join(lines))
