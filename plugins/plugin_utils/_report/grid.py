# SPDX-License-Identifier: GPL-3.0-or-later
"""The HTML report's table of nodes, which marks each value that differs from the rest of its cluster."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

from .._base import imageref
from .._base.shapes import Json
from .._base.text import natural
from . import digest
from .digest import Report

COLUMNS = ("Pause image", "Repository", "Runtime", "Kubelet")
_STATUSES = ("blocker", "unknown", "warning", "pass", "unjudged")


@dataclass
class Cell:
    text: str | None
    meaning: str | None  # equal for two spellings of one value; None where too little is known to compare
    odd: bool = False


@dataclass
class Row:
    name: str
    role: str | None
    status: str
    cells: list[Cell]
    findings: dict[str, tuple[int, str]]  # by check: the number of the node's first such finding, and its level

    @property
    def odd(self) -> bool:
        return any(cell.odd for cell in self.cells)


@dataclass
class Grid:
    cluster: Json | None  # None for the hosts that belong to none
    rows: list[Row]
    usual: list[str | None]  # by column; None where no value leads


def grids(report: Report) -> list[Grid]:
    statuses = digest.node_statuses(report)
    rows = {name: Row(name, node["role"], statuses[name], _cells(node), {}) for name, node in report["nodes"].items()}
    for number, finding in enumerate(digest.ordered(report)):
        entry = (number, digest.level(finding))
        for host in finding["hosts"]:
            if host in rows:
                rows[host].findings.setdefault(finding["check"], entry)

    found = []
    for cluster in report["clusters"]:
        in_cluster = [rows.pop(host) for host in cluster["hosts"] if host in rows]
        found.append(Grid(cluster, in_cluster, [_mark_odd(in_cluster, column) for column in range(len(COLUMNS))]))
    found.append(Grid(None, list(rows.values()), [None] * len(COLUMNS)))
    for grid in found:
        grid.rows.sort(key=_most_notable_first)
    return [grid for grid in found if grid.rows]


def _most_notable_first(row: Row) -> tuple[bool, int, bool, list[str]]:
    stands_out = row.odd or row.status == "unknown"
    return (not stands_out, _STATUSES.index(row.status), row.role != "control_plane", natural(row.name))


def _cells(node: Json) -> list[Cell]:
    runtime, kubelet = node["runtime"] or {}, node["kubelet"] or {}
    pause, repository = runtime.get("sandbox_image"), node["repository"]
    engine = " ".join(filter(None, [runtime.get("name"), runtime.get("version")])) or None
    return [
        Cell(pause, pause and _full_name(pause)),
        Cell(repository, repository and _full_name(f"{repository.rstrip('/')}/pause")),
        Cell(engine, engine if runtime.get("version") else None),
        Cell(kubelet.get("version"), kubelet.get("version")),
    ]


def _full_name(image: str) -> str:
    ref = imageref.parse(image)
    return f"{ref.name}:{ref.tag}" if ref and ref.tag else image


def _mark_odd(rows: list[Row], column: int) -> str | None:
    """Mark all but the commonest value, and return that. Healthy nodes, then control planes, break a tie."""
    holders: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        if meaning := row.cells[column].meaning:
            holders[meaning].append(row)

    def weight(group: list[Row]) -> tuple[int, int, int]:
        return len(group), sum(row.status == "pass" for row in group), sum(row.role == "control_plane" for row in group)

    groups = sorted(holders.values(), key=weight, reverse=True)
    leads = len(groups) == 1 or (len(groups) > 1 and weight(groups[0]) > weight(groups[1]))
    for group in groups[1:] if leads else groups:
        for row in group:
            row.cells[column].odd = True
    return groups[0][0].cells[column].text if leads else None
