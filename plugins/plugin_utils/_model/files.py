# SPDX-License-Identifier: GPL-3.0-or-later
"""A host's files, as far as they have been fetched."""

from __future__ import annotations

import base64
import posixpath
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from ...module_utils._host import _fs
from .._base.text import encode
from .base import Problem, Source

MAX_FILES = 5000
MAX_PATH = 4096  # the kernel's own limit
MAX_TOTAL_BYTES = 64 * 1024 * 1024

Edits = Mapping[str, bytes | None]  # the whole new content by path; None removes the file


@dataclass(frozen=True)
class Entry:
    """What is at a path. `null` is a link to /dev/null. No program can read `broken`; only we fail on `unreadable`."""

    path: str
    kind: Literal["file", "directory", "missing", "dangling", "null", "broken", "unreadable"]
    real: str  # with links followed
    link: bool = False  # the last part of `path` is a link
    data: bytes = b""
    names: tuple[str, ...] = ()  # of a directory, in byte order
    mtime: float = 0
    changed: float = 0  # when this content came to be at this path, by whatever means
    sha256: str | None = None
    blanked: bool = False  # private keys were overwritten in `data`, so it must not be written back
    reason: str = ""
    socket: bool = False  # it is a Unix socket, which as a file is `broken`

    @property
    def problem(self) -> Problem | None:
        """Why this cannot be read as a file."""
        if self.kind in ("file", "null"):
            return None
        reasons = {"directory": "is a directory", "missing": "does not exist", "dangling": "is a link to nothing"}
        message = f"{self.path} {self.reason or reasons[self.kind]}"
        return Problem(message, Source(self.path), certain=self.kind != "unreadable")


class Files:
    """Records by path. Without `fetch`, a path that is not here is noted in `misses`, for the next round trip."""

    def __init__(self, records: dict[str, _fs.Record], fetch: Callable[[str], _fs.Record] | None = None) -> None:
        self.records = records
        self.misses: set[str] = set()
        self._fetch = fetch
        self._fetched_bytes = 0
        self._entries: dict[str, Entry] = {}

    @classmethod
    def of_tree(cls, root: str) -> Files:
        return cls({}, lambda path: _fs.read_record(root, path))

    def get(self, path: str) -> Entry:
        """Look at a path. A relative one starts at `/`, as it does under systemd."""
        path = _absolute(path)
        if path not in self._entries:
            record = self._record(path)
            self._entries[path] = Entry(
                path=path,
                kind=record["kind"],
                real=record.get("real", path),
                link=record.get("link", False),
                data=base64.b64decode(record.get("data", "")),
                names=tuple(record.get("names", ())),
                mtime=record.get("mtime", 0),
                changed=record.get("changed") or record.get("mtime", 0),
                sha256=record.get("sha256"),
                blanked=record.get("blanked", False),
                reason=record.get("reason", ""),
                socket=record.get("socket", False),
            )
        return self._entries[path]

    def exists(self, path: str) -> bool:
        return self.get(path).kind not in ("missing", "dangling")

    def children(self, directory: str) -> list[str]:
        """The paths in a directory, in byte order; none if it is no directory."""
        entry = self.get(directory)
        return [posixpath.join(entry.path, name) for name in entry.names]

    def add(self, records: dict[str, _fs.Record]) -> None:
        """Add the records from another round trip."""
        self.records.update(records)
        self._fetched_bytes += sum(len(record.get("data", "")) for record in records.values()) * 3 // 4
        self.misses.clear()
        self._entries.clear()

    def with_edits(self, edits: Edits) -> Files:
        return _Edited(self, edits)

    def _record(self, path: str) -> _fs.Record:
        if path in self.records:
            return self.records[path]
        if len(path) > MAX_PATH:
            return {"kind": "unreadable", "reason": "was not read: its path is too long"}
        if self._surely_missing(path):
            return {"kind": "missing"}
        if len(self.records) + len(self.misses) >= MAX_FILES or self._fetched_bytes > MAX_TOTAL_BYTES:
            limits = f"{MAX_FILES} files or {MAX_TOTAL_BYTES >> 20} MiB"
            return {"kind": "unreadable", "reason": f"was not read: the host's settings span more than {limits}"}
        if self._fetch is None:
            self.misses.add(path)
            return {"kind": "unreadable", "reason": "was not read: too many files lead to it, one after the other"}
        record = self.records[path] = self._fetch(path)
        self._fetched_bytes += len(record.get("data", "")) * 3 // 4
        return record

    def _surely_missing(self, path: str) -> bool:
        while path != "/":
            path, name = posixpath.split(path)
            above = self.records.get(path)
            if above is not None and name != "..":
                return bool(above["kind"] == "missing" or (above["kind"] == "directory" and name not in above["names"]))
        return False


class _Edited(Files):
    """Files as they would be after some edits. An edit goes through a link; a removal takes the link itself."""

    def __init__(self, base: Files, edits: Edits) -> None:
        super().__init__(base.records)
        self.misses = base.misses
        self._base = base
        self._removed = {_absolute(path) for path, content in edits.items() if content is None}
        self._removed |= {base.get(path).real for path in self._removed if not base.get(path).link}
        self._written = {base.get(path).real: content for path, content in edits.items() if content is not None}

    def get(self, path: str) -> Entry:
        entry = self._base.get(path)
        if entry.path in self._removed or entry.real in self._removed:
            gone = entry.path in self._removed or not entry.link
            return Entry(entry.path, "missing" if gone else "dangling", entry.real)
        if entry.real in self._written:
            return replace(entry, kind="file", data=self._written[entry.real], reason="")
        if entry.kind not in ("directory", "missing"):
            return entry
        prefix = entry.real.rstrip("/") + "/"
        added = {path.removeprefix(prefix).partition("/")[0] for path in self._written if path.startswith(prefix)}
        if entry.kind == "missing" and not added:
            return entry
        kept = {name for name in entry.names if self._removed.isdisjoint((prefix + name, f"{entry.path}/{name}"))}
        names = sorted(kept | added, key=encode)
        return replace(entry, kind="directory", names=tuple(names))


def _absolute(path: str) -> str:
    return "/" + "/".join(part for part in path.split("/") if part not in ("", "."))
