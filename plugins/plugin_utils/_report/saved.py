# SPDX-License-Identifier: GPL-3.0-or-later
"""Read the nodes of earlier reports back, for lockstep_from_reports."""

from __future__ import annotations

import glob
import json
import os
import time
from dataclasses import dataclass, replace
from datetime import datetime, timezone
from typing import Any

from .._base.errors import BadInput
from .._base.text import count, one_line
from .._model.codec import decode
from .._model.node import Node
from .._model.options import Options
from .._read.masking import mask_facts
from .document import SCHEMA_VERSION
from .run import NodeRecord, RunRecord

MAX_BYTES = 256 * 2**20
_LAST_SECOND = 253402300799  # of the year 9999
_UNITS = (("day", 86400), ("hour", 3600), ("minute", 60))


@dataclass(frozen=True)
class Saved:
    nodes: dict[str, tuple[Node, Options]]
    inventory: list[str]  # every host that any of the runs knew of, read or not
    notes: list[str]


@dataclass(frozen=True)
class _Report:
    inventory: list[str]
    nodes: dict[str, tuple[Node, Options]]
    written: float  # the end of the second in which it was made
    changed: list[str]  # the hosts that its run had begun to change, and did not read again

    def outdated(self, known: list[str]) -> dict[str, str]:
        """The hosts whose snapshots up to this report cannot be trusted, each with the reason."""
        if not self.nodes:
            return dict.fromkeys(self.inventory or known, "the later run of {} stopped before it read any host")
        return dict.fromkeys(self.changed, "the run of {} began to change it, and did not read it again")


def load(paths: list[str], now: float | None = None) -> Saved:
    """Merge the reports at these files, directories or globs. Of each host, the newest attempt counts."""
    files = {os.path.realpath(file): file for path in paths for file in _expand(path)}
    snapshots: dict[str, list[tuple[Node, Options]]] = {}
    inventory: dict[str, None] = {}
    reports = {file: _read(file) for file in files.values()}
    for report in reports.values():
        inventory.update(dict.fromkeys([*report.inventory, *report.nodes]))
        for name, snapshot in report.nodes.items():
            snapshots.setdefault(name, []).append(snapshot)
    for file, report in reports.items():
        for name, why in report.outdated(list(snapshots)).items():
            if found := snapshots.get(name):
                own = report.nodes[name][0].read_at if name in report.nodes else 0
                unread = Node(name, read_at=max(own, report.written), unreachable=why.format(one_line(file)))
                found.append((unread, max(found, key=_recency)[1]))

    best = {name: max(found, key=_recency) for name, found in snapshots.items()}
    notes = [_age_note(len(files), [node for node, _ in best.values()], time.time() if now is None else now)]
    return Saved(best, list(inventory), notes)


def _recency(snapshot: tuple[Node, Options]) -> tuple[float, bool]:
    return snapshot[0].read_at, bool(snapshot[0].unreachable)


def _refuse(path: str, why: str) -> BadInput:
    return BadInput(one_line(f"lockstep_from_reports: {path}: {why}"))


def _expand(path: str) -> list[str]:
    """Whatever is named must be there: it may be the slice whose job never finished."""
    expanded = os.path.expanduser(path)
    matches = [expanded] if os.path.lexists(expanded) else sorted(glob.glob(expanded, recursive=True))
    if not matches:
        raise _refuse(path, "no such file")
    return [file for match in matches for file in (_below(match) if os.path.isdir(match) else [match])]


def _below(directory: str) -> list[str]:
    def fail(error: OSError) -> None:
        raise _refuse(error.filename, f"cannot be read: {error.strerror}")

    walk = os.walk(directory, onerror=fail)
    files = sorted(os.path.join(parent, "report.json") for parent, _, names in walk if "report.json" in names)
    if not files:
        raise _refuse(directory, "this directory holds no report.json")
    return files


def _read(file: str) -> _Report:
    report = _parse(file)
    version = report.get("schema_version") if isinstance(report, dict) else None
    if type(version) is int and version > SCHEMA_VERSION:
        raise _refuse(
            file, f"it has format {version}, and this collection reads {SCHEMA_VERSION}; update the collection"
        )
    if version != SCHEMA_VERSION or not isinstance(report.get("nodes"), dict):
        raise _refuse(file, "not a report.json of lockstep.k8s")
    hosts = report.get("inventory", [])
    if not isinstance(hosts, list) or not all(isinstance(host, str) for host in hosts):
        raise _refuse(file, "its inventory is not a list of host names")
    entries = report["nodes"].items()
    # While hosts are changed, the reports hold no facts.
    bare = {name for name, entry in entries if isinstance(entry, dict) and entry.get("facts", {}) is None}
    nodes = {name: _snapshot(file, name, entry) for name, entry in entries if name not in bare}
    try:
        written = datetime.strptime(report["generated_at"], "%Y-%m-%dT%H:%M:%S%z").timestamp() + 0.999
        run = decode(RunRecord, report["run"]) if report.get("run") else None
    except (KeyError, TypeError, ValueError) as error:
        raise _refuse(file, "its time or its record of the run is damaged; run the audit again") from error
    records = run.nodes if run and not run.check_mode else {}
    unread = f"the run of {one_line(file)} was changing the fleet, and did not read it again"
    nodes |= {name: (Node(name, read_at=written, unreachable=unread), Options()) for name in bare}
    return _Report(hosts, nodes, written, [name for name, record in records.items() if _is_unread(record)])


def _is_unread(record: NodeRecord) -> bool:
    untouched = record.outcome in ("unchanged", "not-attempted", "refused") and not (record.steps or record.left)
    return record.after is None and not untouched


def _parse(file: str) -> Any:
    if not os.path.isfile(file):
        raise _refuse(file, "not a regular file")
    try:
        if os.path.getsize(file) > MAX_BYTES:
            raise _refuse(file, f"larger than {MAX_BYTES // 2**20} MiB; audit the fleet in slices")
        with open(file, "rb") as stream:
            # Given bytes, json takes a byte order mark and UTF-16, as Windows tools write them.
            return json.loads(stream.read())
    except OSError as error:
        raise _refuse(file, f"cannot be read: {error.strerror}") from error
    except json.JSONDecodeError as error:
        raise _refuse(f"{file}:{error.lineno}", f"not valid JSON, or cut short ({error.msg})") from error
    except (ValueError, RecursionError) as error:
        raise _refuse(file, "not valid JSON, or nested too deeply") from error


def _snapshot(file: str, name: str, entry: Any) -> tuple[Node, Options]:
    if not isinstance(entry, dict) or "facts" not in entry or "options" not in entry:
        raise _refuse(file, f"node {name} has no saved facts; run the audit again")
    try:
        node, options = mask_facts(decode(Node, entry["facts"])), decode(Options, entry["options"])
    except (TypeError, RecursionError) as error:
        raise _refuse(file, f"the facts of node {name} are damaged ({error}); run the audit again") from error
    if node.name != name or not 0 <= node.read_at <= _LAST_SECOND:
        raise _refuse(file, f"the name or time of node {name} is damaged; run the audit again")
    # Slices run with lockstep_fail_on=never, which must not disarm the run that judges them.
    return node, replace(options, fail_on=Options.fail_on)


def _age_note(files: int, nodes: list[Node], now: float) -> str:
    note = f"Judged from {count(files, 'saved report')}, with no host contacted."
    read = sorted((node for node in nodes if not node.unreachable), key=lambda node: node.read_at)
    if not read:
        return note
    oldest, newest = _age(now - read[0].read_at), _age(now - read[-1].read_at)
    moment = datetime.fromtimestamp(read[0].read_at, timezone.utc).strftime("%Y-%m-%d %H:%M UTC")
    if oldest == newest:
        return f"{note} The readings are {oldest} old ({moment})."
    return f"{note} The oldest reading is {oldest} old ({read[0].name}, {moment}), the newest {newest}."


def _age(seconds: float) -> str:
    return next((count(int(seconds // size), unit) for unit, size in _UNITS if seconds >= 2 * size), "under 2 minutes")
