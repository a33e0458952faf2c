# SPDX-License-Identifier: GPL-3.0-or-later
"""Notice edits to the files that a service loads. A restart would put them into effect along with ours.

A service's "guards" hold the stamp of each such file and directory as it was read. "accepted" holds the stamps of those
that are younger than the process, and that the plan has found safe to load.
"""

import contextlib
import json
import os
from typing import TYPE_CHECKING, Callable, Dict, Iterable, List, Union

from .._common._types import Json
from .._host import _fs, _journal, _running

if TYPE_CHECKING:
    from .._common._protocol import GuardedService, Guards, ObservedService


Stamp = Union[str, List[str]]

CLOCK_TICKS = 0.05  # seconds by which the kernel may misstate when a process began


def stamp(record: _fs.Record) -> Stamp:
    """A file's SHA-256, or the names in a directory. What is missing is as good as an empty directory."""
    if record["kind"] in ("directory", "missing"):
        return [name for name in record.get("names", []) if not name.startswith(".lockstep-")]
    return str(record.get("sha256") or record["kind"])


def is_younger(path: str, record: _fs.Record, process: Json) -> bool:
    """Whether a path may hold something other than what the process loaded. The planner asks this too."""
    known = process.get("loaded", {})
    if path in known:
        return bool(known[path] != stamp(record))
    return bool(record.get("changed", 0) > process["started_at"] + CLOCK_TICKS)


def unloaded(service: "Guards", process: Json, look: Callable[[str], _fs.Record]) -> List[str]:
    """The service's files that forbid a restart of this process, and after them its directories."""
    records = {path: look(path) for path in sorted(service["guards"])}
    accepted = service.get("accepted", {})
    found = [
        path
        for path, record in records.items()
        if is_younger(path, record, process) and accepted.get(path) != stamp(record)
    ]
    binary = [process["replaced"]] if process.get("replaced") and not service.get("takes_binary") else []
    return binary + sorted(found, key=lambda path: records[path]["kind"] == "directory")


def objection(unit: str, path: str) -> str:
    return way_on(unit, f"{path} has changed since {unit} started")


def way_on(unit: str, difference: str) -> str:
    return (
        f"{difference}, and a restart would put that into effect. "
        f"Look over the change, run `systemctl daemon-reload` and `systemctl restart {unit}`, then run this again"
    )


def changed(root: str, service: "GuardedService", own: List[str]) -> List[str]:
    """The paths that differ from when they were read, in more than the files `own`."""
    found = []
    for path, known in sorted(service["guards"].items()):
        record = _fs.read_record(root, path)
        real = record.get("real", path)
        if {real, path}.isdisjoint(own) and _without(stamp(record), real, own) != _without(known, real, own):
            found.append(path)
    return found


def pending(root: str, service: "GuardedService", own: List[str]) -> List[str]:
    """What the running service has not loaded, other than the files `own` and their names in a directory."""
    process = running(service["unit"])
    if not process or not service["required"]:
        return []
    differing = changed(root, service, own)

    def look(path: str) -> _fs.Record:
        record = _fs.read_record(root, path)
        if record["kind"] == "missing" and path in differing:  # its removal dates the directory above
            return dict(record, changed=_fs.read_record(root, os.path.dirname(path)).get("changed", 0))
        return record

    def is_own(path: str) -> bool:
        real = look(path).get("real", path)
        return path not in differing and any(each in (real, path) or each.startswith(real + "/") for each in own)

    return [path for path in unloaded(_with_new_files(root, service), process, look) if not is_own(path)]


def pending_since_read(root: str, service: "GuardedService", own: List[str]) -> List[str]:
    """Within a transaction, a file that is still as it was read is safe, whatever its time."""
    differing = changed(root, service, own)
    return [path for path in pending(root, service, own) if path in differing or path not in service["guards"]]


def afresh(root: str, service: "ObservedService") -> "ObservedService":
    """A journal's service for a new transaction: its files as they are now, and nothing that the old plan accepted."""
    guards = restamp(root, _with_new_files(root, service)["guards"])
    return {**service, "guards": guards, "accepted": {}, "takes_binary": False}


def restamp(root: str, paths: Iterable[str]) -> Dict[str, Stamp]:
    return {path: stamp(_fs.read_record(root, path)) for path in paths}


def remember(root: str, service: "GuardedService", own: List[str], leave_out: Iterable[str] = ()) -> None:
    """Note that the running process has loaded these contents: a reload and a restore both leave the files younger."""
    process = running(service["unit"])
    if not process:
        return
    paths = {*service["guards"], *own} - {*changed(root, service, own), *leave_out}
    note = json.dumps({"identity": process["identity"], "files": restamp(root, paths)})
    # Without the note, file times decide, and they err on the side of a refusal.
    with contextlib.suppress(OSError):
        location = _journal.locate(root, _running.loaded_note(service["unit"]))
        os.makedirs(os.path.dirname(location), 0o700, exist_ok=True)
        with open(location, "w", encoding="ascii") as stream:
            stream.write(note)


def running(unit: str) -> Json:
    """The service's process as an audit sees it; empty if none runs."""
    process = _running.services([unit])[unit] or {}
    return process if process.get("argv") else {}


def _with_new_files(root: str, service: "GuardedService") -> "GuardedService":
    """A drop-in that came after the reading is guarded too."""
    guards = dict(service["guards"])
    for path, known in service["guards"].items():
        now = stamp(_fs.read_record(root, path))
        if isinstance(now, list):
            guards.update({f"{path}/{name}": [] for name in now if name not in known})
    return {**service, "guards": guards}


def _without(known: Stamp, directory: str, own: List[str]) -> Stamp:
    if isinstance(known, str):
        return known
    ours = {path[len(directory) + 1 :].partition("/")[0] for path in own if path.startswith(directory + "/")}
    return [name for name in known if name not in ours]
