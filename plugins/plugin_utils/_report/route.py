# SPDX-License-Identifier: GPL-3.0-or-later
"""The routes of a report in words, for the terminal and for HTML."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

from .._base.shapes import Json
from .._base.text import count, host_list
from . import digest
from .digest import Report

_ORIGINS = {
    "target": "the target",
    "package-source": "the newest that the package source offers to all hosts",
    "stored": "as fixed when the upgrade began",
    "api-server": "which an API server has already",
    "kubespray": "that release's default",
    "not-asked": "the package source could not be asked for a patch release, so it is judged as {assumed_version}",
    "not-offered": "the package source offers no patch release of it to all hosts",
}
_SCOPE = (
    "Later steps are judged only on flags, gates, images, packages and the runtime. Each is judged in full in turn."
)


@dataclass(frozen=True)
class Step:
    version: str
    note: str  # it follows the version
    work: list[str]  # what must be repaired before it


@dataclass(frozen=True)
class Route:
    title: str
    steps: list[Step]
    scope: str


def routes(report: Report) -> list[Route]:
    return [_route(report, cluster) for cluster in report["clusters"] if cluster.get("route")]


def _route(report: Report, cluster: Json) -> Route:
    steps = cluster["route"]["steps"]
    ahead = sum(not step["done"] for step in steps)
    name = f" of {cluster['name']}" if len(report["clusters"]) > 1 else ""
    start = f" from {cluster['version']}" if ahead == len(steps) else ""
    return Route(
        f"Route{name}{start} to {cluster['target_version']}, in {count(len(steps), 'step')}:",
        [Step(step["version"], _note(step), _work(report, cluster, step)) for step in steps],
        _SCOPE if ahead > 1 else "",
    )


def _note(step: Json) -> str:
    if step["done"]:
        return ": done"
    kubespray = f" with kubespray {', then '.join(step['kubespray'])}" if step["kubespray"] else ""
    return f"{kubespray}: {_ORIGINS[step['origin']].format_map(step)}"


def _work(report: Report, cluster: Json, step: Json) -> list[str]:
    """One line for each check, as the findings themselves follow."""
    by_check: dict[tuple[str, str], list[Json]] = defaultdict(list)
    members = set(cluster["hosts"])
    for finding in digest.ordered(report):
        own = finding.get("before_step") == step["version"] and not members.isdisjoint(finding["hosts"])
        if own and not finding["waived"]:
            what = {"blocker": "repair first", "unknown": "find out first", "info": "repaired on the way"}
            by_check[what[finding["severity"]], finding["check"]].append(finding)
    lines = []
    for (what_to_do, check), findings in by_check.items():
        hosts = host_list(members.intersection(host for finding in findings for host in finding["hosts"]))
        more = f", and {len(findings) - 1} more" if findings[1:] else ""
        lines.append(f"{what_to_do}: {findings[0]['summary']}{more} ({check} on {hosts})")
    return lines
