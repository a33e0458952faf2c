# SPDX-License-Identifier: GPL-3.0-or-later
"""All that was fetched from one host. It may hold passwords, so it reaches no result and no log."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from .._base.secrets import mask_args
from .._base.shapes import Json
from .base import Process
from .files import Files


@dataclass
class Evidence:
    """`answers` is by section and key; `module_utils/_collect.py` says what the sections hold."""

    files: Files
    live: bool = False
    answers: dict[str, Json] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)  # lockstep_versions
    misses: set[tuple[str, str]] = field(default_factory=set)

    @property
    def lacks_something(self) -> bool:
        """Whether a reader has asked for something that was not fetched."""
        return bool(self.misses or self.files.misses)

    def ask(self, section: str, key: str = "") -> Any:
        """The node's answer. One not yet fetched is noted for the next round trip. lockstep_root has none."""
        if self.live and key not in self.answers.get(section, {}):
            self.misses.add((section, key))
        return self.answers.get(section, {}).get(key)

    def find(self, program: str) -> str | None:
        """Where a program is installed on a live host."""
        path: str | None = self.ask("which", program)
        return path

    def version_of(self, name: str, path: str | None) -> str | None:
        """The version, without `v`, of the program at `path`. `name` is its key in lockstep_versions, which wins."""
        if name in self.versions:
            return self.versions[name].removeprefix("v")
        answer = self.ask("program", path) if path else None
        return answer.get("version") if answer else None

    def process(self, unit: str) -> Process | None:
        """The running main process of a service, such as `kubelet`."""
        answer = self.ask("service", unit)
        if not answer or not answer.get("argv"):
            return None
        return Process(answer["started_at"], answer["binary"], mask_args(answer["argv"][1:]), answer.get("version"))
