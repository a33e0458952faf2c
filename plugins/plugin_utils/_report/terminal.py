# SPDX-License-Identifier: GPL-3.0-or-later
"""The report as plain text: the verdict first and last, and the worst findings at the top."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable, Iterator
from itertools import groupby

from .._base.shapes import Json
from .._base.text import count, host_list, one_line, visible
from . import digest, outcome, rehearsal, route
from .digest import Report, ReportFinding

WIDTH = 100
_MARGIN = " " * 9
_MOST_OF_A_KIND = 8  # findings of one check, or repairs of one outcome, that are written out
_OUTCOMES = ("failed", "restored", "refused", "not-attempted", "planned", "repaired")


def render(report: Report) -> str:
    verdict = [line for text in digest.verdict_lines(report) for line in _wrap(text)]
    findings = [*_findings(report, digest.ordered(report)), *_uncovered(report)]
    body = [*_routes(report), *_run(report), *_repairs(report), *_rehearsal(report), *findings]
    body += [list(_skips(report)), list(_inventory_patch(report))]
    end = [digest.node_counts(report), *(line for text in outcome.closing(report) for line in _wrap(text))]
    clusters = list(_clusters(report))
    head = [*verdict, *clusters, *(line for note in report["notes"] for line in _wrap(f"note: {note}"))]
    if not any(body):
        return "\n".join([*head, *end])
    blocks = [head, *body, [*verdict, *clusters, *end]]
    return "\n\n".join("\n".join(block) for block in blocks if block)


def _wrap(text: str, first: str = "", rest: str = "    ") -> list[str]:
    """Paths and image names and `commands` are never split, so that they can be copied."""
    # one_line leaves no NUL, so that can stand for a space that must hold.
    lines = textwrap.wrap(
        re.sub(r"`[^`]*`", lambda match: match[0].replace(" ", "\0"), one_line(text)),
        WIDTH,
        initial_indent=first,
        subsequent_indent=rest,
        break_long_words=False,
        break_on_hyphens=False,
    )
    return [line.replace("\0", " ") for line in lines]


def _field(label: str, text: str, first: str = _MARGIN) -> Iterator[str]:
    first = f"  {label}: ".ljust(len(_MARGIN)) if label else first
    for paragraph in text.split("\n"):
        if paragraph.strip():
            yield from _wrap(paragraph, first, _MARGIN)
            first = _MARGIN


def _command(finding: ReportFinding) -> Iterator[str]:
    """Break a command between words, with a backslash, so that it can still be pasted."""
    first, *words = map(one_line, finding["command"]["parts"])
    line = f"  run:   {first}"
    for word in words:
        if len(line) + len(word) + 3 > WIDTH:
            yield line + " \\"
            line = f"{_MARGIN}  {word}"
        else:
            line += f" {word}"
    yield line
    for note in digest.command_notes(finding):
        yield from _wrap(note, _MARGIN, _MARGIN)


def _routes(report: Report) -> Iterator[list[str]]:
    for one in route.routes(report):
        lines = _wrap(one.title)
        for number, step in enumerate(one.steps, 1):
            lines += _wrap(f"{step.version}{step.note}", f"{number:3}. ", " " * 5)
            lines += [line for text in step.work for line in _wrap(text, " " * 5 + "- ", " " * 7)]
        yield lines + _wrap(one.scope, "  ", "  ")


def _run(report: Report) -> Iterator[list[str]]:
    if report.get("run") and report["run"]["message"]:
        yield list(_field("", f"{report['run']['playbook']}: {report['run']['message']}", first=""))
    for name, same in groupby(outcome.groups(report), lambda group: group.outcome):
        if name == "planned" and report["run"]["playbook"] == "reconcile":
            continue  # the planned repairs below say more
        groups = list(same)
        # What went wrong on a node is never folded away.
        limit = len(groups) if name in outcome.GONE_WRONG else _MOST_OF_A_KIND
        for group in groups[:limit]:
            if group.outcome != "unchanged" or group.left:
                fields = (line for label, text in group.fields() for line in _field(label, text))
                yield [*_wrap(f"{group.title}: {digest.counted_hosts(group.hosts)}"), *fields]
        if name != "unchanged" and (rest := [host for group in groups[limit:] for host in group.hosts]):
            yield _wrap(
                f"{groups[0].title}: {digest.counted_hosts(rest)}; the reports in lockstep_report_dir have the details"
            )


def _rehearsal(report: Report) -> Iterator[list[str]]:
    for title, *lines in rehearsal.blocks(report):
        yield [*_wrap(title), *(part for line in lines for part in ([line] if line[0] == " " else _wrap(line, "  ")))]


def _uncovered(report: Report) -> Iterator[list[str]]:
    if findings := digest.uncovered(report):
        yield ["The planned repairs would uncover these findings, which do not show today:"]
        yield from _findings({}, findings)


def _clusters(report: Report) -> Iterator[str]:
    if len(report["clusters"]) < 2:
        return
    for cluster in report["clusters"]:
        versions = " to ".join(filter(None, [cluster["version"], cluster["target_version"]]))
        details = ", ".join(filter(None, [versions, count(len(cluster["hosts"]), "node")]))
        yield from _wrap(f"{cluster['verdict']:<8} {cluster['name']} ({details})", "  ")


def _findings(report: Report, ordered: list[ReportFinding]) -> Iterator[list[str]]:
    for (level, check), group in groupby(ordered, lambda one: (digest.level(one), one["check"])):
        findings = list(group)
        shown, rest = findings[:_MOST_OF_A_KIND], findings[_MOST_OF_A_KIND:]
        for finding in shown:
            lines = _brief(finding) if level in ("info", "waived") else _full(report, finding, finding is shown[0])
            yield [*_wrap(f"{level}[{check}]: {finding['summary']}"), *lines]
        if rest:
            title = f"{level}[{check}]: {len(rest)} more like these; the reports in lockstep_report_dir have them all"
            yield [*_wrap(title), *_hosts(host for finding in rest for host in finding["hosts"])]


def _hosts(hosts: Iterable[str]) -> Iterator[str]:
    return _field("nodes", one_line(host_list(hosts)))


def _full(report: Report, finding: ReportFinding, first_of_check: bool) -> Iterator[str]:
    for label, text in digest.finding_fields(finding, digest.fate(report, finding)):
        if label == "run":
            yield from _command(finding)
        elif first_of_check or label not in ("why", "docs"):
            yield from _field(label, text if label == "fix" else one_line(text))


def _brief(finding: ReportFinding) -> Iterator[str]:
    yield from _hosts(finding["hosts"])
    yield from _field("object", one_line(finding.get("object") or ""))
    yield from _field("at", one_line(digest.place(finding)))
    if finding["waived"] and (text := digest.waiver_text(finding)) != "waived":
        yield from _wrap(text, "  ", _MARGIN)


def _repairs(report: Report) -> Iterator[list[str]]:
    for name in (*_OUTCOMES, "unchanged"):
        repairs = [repair for repair in report.get("repairs") or [] if repair["outcome"] == name]
        title = outcome.repair_title(report, name)
        if name == "unchanged":
            repairs = [repair for repair in repairs if repair.get("warnings")]
        # What went wrong on a node is never folded away.
        limit = len(repairs) if name in outcome.GONE_WRONG else _MOST_OF_A_KIND
        yield from (list(_repair(title, repair)) for repair in repairs[:limit])
        if rest := repairs[limit:]:
            more = f"{title}: {len(rest)} more; the reports in lockstep_report_dir have them all"
            yield [more, *_hosts(host for repair in rest for host in repair["hosts"])]


def _repair(title: str, repair: Json) -> Iterator[str]:
    check = f"[{repair['check']}]" if repair.get("check") else ""
    message = f": {repair['message']}" if repair.get("message") else ""
    title, _, details = f"{title}{check}{message}".partition("\n")
    yield from _wrap(title)
    yield from _field("", details)
    yield from _hosts(repair["hosts"])
    for change in repair.get("changes") or []:
        yield from _wrap(change, "  - ")
    for warning in repair.get("warnings") or []:
        yield from _field("note", warning)


def _skips(report: Report) -> Iterator[str]:
    if not report["complete"]:
        yield from _wrap("incomplete: this run's settings left checks out, so the verdict holds only for the others")
    for reason, checks, hosts in digest.skips_by_reason(report):
        what = ", ".join(checks) if len(checks) <= 3 else count(len(checks), "check")
        details = " on ".join(filter(None, [what, host_list(hosts, 50)]))
        yield from _wrap(f"skipped: {reason}" + (f" ({details})" if details else ""))


def _inventory_patch(report: Report) -> Iterator[str]:
    if patch := report.get("inventory_patch"):
        how = f"run `{patch['command']}` on this patch in {patch['folder']}"
        yield from _wrap(f"inventory: {how}, or kubespray will bring these faults back")
        yield from ("  " + visible(line) for line in patch["diff"].replace("\r\n", "\n").rstrip("\n").split("\n"))
