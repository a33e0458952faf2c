# SPDX-License-Identifier: GPL-3.0-or-later
"""The rehearsal in a report: what was tried on each host, and what the upgrade will change."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict

from .._base.shapes import Json
from .._base.text import one_line
from .._model.node import Node
from .digest import Report, counted_hosts

_OUTCOMES = {"passed": "passed", "refused": "refused", "not-tried": "not tried", "not-needed": "left out"}
_MOST_GROUPS = 8  # that the terminal shows


def describe(node: Node) -> Json | None:
    """The key `rehearsal` of a node."""
    if node.rehearsal is None:
        return None
    return {key: value for key, value in asdict(node.rehearsal).items() if key not in ("asked", "drift")}


def trials(report: Report) -> list[tuple[str, list[str], list[tuple[str, str]]]]:
    """For the hosts that fared alike: a title, their names, and each outcome with its programs and its reason."""
    groups: dict[tuple[str, tuple[tuple[str, str], ...]], list[str]] = {}
    for name, rehearsal in _rehearsals(report):
        title = f"rehearsal of {rehearsal['target'] or 'no target'}" + ", before the changes" * rehearsal["outdated"]
        groups.setdefault((title, tuple(_outcomes(rehearsal))), []).append(name)
    return [(title, hosts, list(outcomes)) for (title, outcomes), hosts in groups.items()]


def changes(report: Report) -> list[tuple[str, list[str], list[str]]]:
    """Each file that the upgrade will change, with the hosts that share its diff, and that diff."""
    groups: dict[tuple[str, tuple[str, ...]], list[str]] = {}
    for name, rehearsal in _rehearsals(report):
        for change in () if rehearsal["outdated"] else rehearsal["changes"] or ():
            groups.setdefault((change["path"], tuple(change["diff"])), []).append(name)
    return [(path, hosts, list(diff)) for (path, diff), hosts in sorted(groups.items(), key=lambda pair: pair[0][0])]


def blocks(report: Report, most: int | None = _MOST_GROUPS) -> Iterator[list[str]]:
    """As plain text. Lines that begin with a space are diffs, and are not to be wrapped."""
    tried, changed = trials(report), changes(report)
    for title, hosts, outcomes in tried[:most]:
        yield [f"{title}: {counted_hosts(hosts)}", *(f"{outcome}: {text}" for outcome, text in outcomes)]
    for path, hosts, diff in changed[:most]:
        yield [f"the upgrade will change {path}: {counted_hosts(hosts)}", *(f"  {one_line(line)}" for line in diff)]
    if most and max(len(tried), len(changed)) > most:
        yield ["The reports in lockstep_report_dir have the rest of the rehearsal."]


def _rehearsals(report: Report) -> Iterator[tuple[str, Json]]:
    return ((name, node["rehearsal"]) for name, node in report["nodes"].items() if node.get("rehearsal"))


def _outcomes(rehearsal: Json) -> Iterator[tuple[str, str]]:
    """A refusal's words are in its finding."""
    programs: dict[tuple[str, str], dict[str, None]] = {}
    for trial in rehearsal["trials"]:
        reason = "" if trial["outcome"] in ("passed", "refused") else trial["message"]
        programs.setdefault((_OUTCOMES[trial["outcome"]], reason), {})[trial["program"]] = None
    for (outcome, reason), names in programs.items():
        yield outcome, ", ".join(names) + f" ({reason})" * bool(reason)
    for trial in rehearsal["trials"]:
        if trial["untried"]:
            yield _OUTCOMES["not-tried"], f"for {trial['program']}, {'; '.join(trial['untried'])}"
