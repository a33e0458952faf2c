# SPDX-License-Identifier: GPL-3.0-or-later
"""Notice edits to the other files that a service loads. A restart would put them into effect along with ours."""

from typing import Any, Dict, List, Union

from . import _fs, _systemctl

Json = Dict[str, Any]
Stamp = Union[str, List[str]]


def stamp(record: _fs.Record) -> Stamp:
    """A file's SHA-256, or the names in a folder. What is missing is as good as an empty folder."""
    if record["kind"] in ("folder", "missing"):
        return list(record.get("names", []))
    return str(record.get("sha256") or record["kind"])


def changed(root: str, service: Json, own: List[str]) -> List[str]:
    """The paths that differ from when they were read, in more than the files `own`."""
    found = []
    for path, known in sorted(service["guards"].items()):
        record = _fs.read_record(root, path)
        real = record.get("real", path)
        if real not in own and _without(stamp(record), real, own) != _without(known, real, own):
            found.append(path)
    return found


def pending(root: str, service: Json, own: List[str]) -> List[str]:
    """Those of the changed paths that the running service has not taken."""
    status = _systemctl.status(service["unit"])
    paths = changed(root, service, own) if status.pid else []
    return [path for path in paths if _fs.read_record(root, path).get("mtime", 0) > status.started_at]


def _without(known: Stamp, folder: str, own: List[str]) -> Stamp:
    if isinstance(known, str):
        return known
    ours = {path[len(folder) + 1 :].partition("/")[0] for path in own if path.startswith(folder + "/")}
    return [name for name in known if name not in ours and not name.startswith(".lockstep-")]
