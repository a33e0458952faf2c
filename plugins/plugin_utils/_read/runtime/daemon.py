# SPDX-License-Identifier: GPL-3.0-or-later
"""An installed runtime program: its unit, its binary, its version and its command line."""

from __future__ import annotations

import posixpath
from dataclasses import dataclass, field, replace

from ..._base import endpoint
from ..._base import version as _version
from ..._data.runtimes import Release
from ..._formats.systemd.systemd import Service, read_service
from ..._model.base import Problem, Setting
from ..._model.evidence import Evidence
from ..._model.runtime import Runtime

# By key of lockstep_versions: the program, and the names that its unit goes by.
_PROGRAMS = {
    "containerd": ("containerd", ("containerd",)),
    "cri-o": ("crio", ("crio",)),
    "docker": ("dockerd", ("docker",)),
    "cri-dockerd": ("cri-dockerd", ("cri-docker", "cri-dockerd")),
}


@dataclass(frozen=True)
class Daemon:
    name: str
    unit: str
    service: Service | None = None
    binary: str | None = None
    version: str | None = None
    args: list[Setting] = field(default_factory=list)
    direct: bool = False  # the unit starts the program itself, with no wrapper

    @property
    def installed(self) -> bool:
        return bool(self.service or self.binary or self.version)

    @property
    def release(self) -> Release | None:
        version = _version.parse(self.version)
        return Release(self.name, version) if version else None

    @property
    def problem(self) -> Problem | None:
        return self.service.problem if self.service else None

    def options(self, *names: str) -> list[Setting]:
        """The values of a flag that takes one. Go's parsers take it with one dash or two."""
        found = []
        for word, following in zip(self.args, [*self.args[1:], None], strict=False):
            name, equals, value = word.value.partition("=")
            if name.startswith("-") and name.lstrip("-") in names and (equals or following):
                found.append(Setting(value if equals or not following else following.value, word.source))
        return found

    def option(self, *names: str, variable: str = "") -> Setting | None:
        """The flag that wins, else the environment variable for the same setting."""
        environment = self.service.environment if self.service and variable else {}
        return next(reversed(self.options(*names)), environment.get(variable))

    def path(self, written: str) -> str:
        return posixpath.join(self.service.working_directory if self.service else "/", written)


def find_daemon(evidence: Evidence, name: str) -> Daemon:
    program, units = _PROGRAMS[name]
    service = next(filter(None, (read_service(evidence.files, unit) for unit in units)), None)
    words = service.words if service else []
    direct = bool(words) and _is_program(words[0].value, program)
    if not direct:  # behind env, nice or `sh -c`
        words = [Setting(part, word.source) for word in words for part in word.value.split()]
    start = next((index for index, word in enumerate(words) if _is_program(word.value, program)), None)
    named = words[start].value if start is not None else ""
    binary = named if named.startswith("/") else evidence.find(program)
    args = words[start + 1 :] if start is not None else words[1:]
    return Daemon(
        name, service.name if service else units[0], service, binary, evidence.version_of(name, binary), args, direct
    )


def _is_program(word: str, program: str) -> bool:
    return not word.startswith("-") and posixpath.basename(word) in (program, f"{program}-current")


def stopped_by(runtime: Runtime, problem: Problem) -> Runtime:
    return replace(runtime, loads=False if problem.certain else None, cri_enabled=None, problem=problem)


def endpoint_of(address: str) -> str:
    """One spelling for a socket."""
    path = endpoint.socket_path(address)
    return f"unix://{path}" if path else address
