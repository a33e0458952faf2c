# SPDX-License-Identifier: GPL-3.0-or-later
"""The changes planned for one host. Fixes add to it, and see the host as earlier fixes leave it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from .._base.errors import CannotRepair
from .._base.shapes import Json
from .._formats.vendor import refuse_vendor_edits
from .._model.evidence import Evidence
from .._model.files import Edits, Files
from .._model.fleet import Host
from .._model.node import Node
from .diagnostic import Service


@dataclass(frozen=True)
class ApiEdit:
    """Change one text of an API object from `old` to `new`. None is absent."""

    kubeconfig: str
    path: str  # such as /api/v1/nodes/worker-1
    key: tuple[str, ...]  # such as ("metadata", "annotations", NAME)
    old: str | None
    new: str | None


@dataclass
class ChangeSet:
    before: Host
    original: Evidence
    interpret: Callable[[Evidence], Node]
    host: Host  # with the edits so far
    edits: dict[str, bytes | None] = field(default_factory=dict)
    restarts: set[Service] = field(default_factory=set)
    image_steps: list[Json] = field(default_factory=list)  # the node runs these before it writes any file
    api_edits: list[ApiEdit] = field(default_factory=list)
    package_change: Json | None = None  # see packages.py
    needs_drain: bool = False
    takes_pending: set[Service] = field(default_factory=set)  # the user asked for edits on disk to take effect
    changes: list[str] = field(default_factory=list)  # one line each, such as "set the pause image to …"
    registry_auth: dict[str, str] | None = field(default=None, repr=False)
    loaded_by: dict[str, frozenset[Service]] = field(default_factory=dict)  # for a rollback: who loads each path
    recovers: bool = False  # an interrupted run is to be finished or undone
    stages: tuple[Files, ...] = ()  # the files as each edit found them

    @property
    def empty(self) -> bool:
        parts = (self.edits, self.restarts, self.image_steps, self.api_edits, self.package_change, self.recovers)
        return not any(parts)

    @property
    def node(self) -> Node:
        return self.host.node

    @property
    def files(self) -> Files:
        return self.original.files.with_edits(self.edits) if self.edits else self.original.files

    @property
    def evidence(self) -> Evidence:
        return replace(self.original, files=self.files)

    def edit(self, edits: Edits, change: str, restart: Service | None = None) -> None:
        """Plan new contents for some files, and read the host again with them."""
        files = self.files
        real = {
            path: content
            for path, content in edits.items()
            if content != (None if files.get(path).kind == "missing" else files.get(path).data)
        }
        if not real:
            return
        refuse_vendor_edits(files, real)
        for path, content in real.items():
            entry = files.get(path)
            if entry.kind not in ("file", "missing") and entry.problem:
                raise CannotRepair(entry.problem.message)
            if entry.blanked and content is not None:
                raise CannotRepair(f"{path} holds a private key or token, which never leaves the node: edit it by hand")
        for path in real:  # the latest edit of a file must come last, whichever link it went through
            self.edits.pop(path, None)
        self.edits.update(real)
        self.stages += (files,)
        self.changes.append(change)
        if restart:
            self.restarts.add(restart)
            self.loaded_by.update({path: self.loaded_by.get(path, frozenset()) | {restart} for path in real})
        # No file holds what the probes learned or what image steps will add, so carry that over.
        self.host = replace(self.host, node=replace(self.interpret(self.evidence), images=self.node.images))

    def copy(self) -> ChangeSet:
        """A copy to try a fix on, so that a refusal halfway leaves this change set as it was."""
        return replace(
            self,
            edits=dict(self.edits),
            restarts=set(self.restarts),
            image_steps=list(self.image_steps),
            api_edits=list(self.api_edits),
            takes_pending=set(self.takes_pending),
            changes=list(self.changes),
            loaded_by=dict(self.loaded_by),
        )
