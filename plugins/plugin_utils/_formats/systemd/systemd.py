# SPDX-License-Identifier: GPL-3.0-or-later
"""The command line and the environment that systemd would give a service at its next start."""

from __future__ import annotations

import contextlib
import fnmatch
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice

from ..._model.base import Problem, Setting, Source
from ..._model.files import MAX_FILES, Entry, Files
from . import envfile, unitfile, unitwords
from .envfile import Assignment
from .specifiers import Specifiers
from .traced import Traced
from .unitfile import BadLine, Directive
from .unitwords import BadWord, Word

MAX_BYTES = 256 * 1024  # of a service's files together, and of its expanded command line
MAX_ENVIRONMENT_FILES = 100
MAX_PATTERN = 512

_SYSTEM_CONF = "/etc/systemd/system.conf"
_PREFIXES = re.compile(r"[-@:+!]*")
_GLOB = re.compile(r"[*?\[]")
_SEMICOLON = ";"


class _BadCommand(BadLine):
    """The line at which systemd stops reading is an ExecStart line."""


@dataclass(frozen=True)
class Command:
    """One command of an ExecStart line, before its variables are expanded."""

    words: list[Word]  # the program first
    prefixes: str
    line: Traced


@dataclass
class Service:
    name: str
    files: list[str] = field(default_factory=list)  # the unit, its drop-ins, then the environment files that exist
    problem: Problem | None = None
    command: Command | None = None
    replaced: list[Command] = field(default_factory=list)  # those that a later `ExecStart=` reset, oldest first
    argv: list[Word] = field(default_factory=list)
    variables: dict[str, Assignment] = field(default_factory=dict)
    inherited: dict[str, Setting] = field(default_factory=dict)  # from DefaultEnvironment= in system.conf
    environment_files: list[Setting] = field(default_factory=list)  # as named, without the `-`; they may not exist
    working_directory: str = "/"
    ignored: list[Problem] = field(default_factory=list)  # what systemd ignores with a warning in its log
    exact: bool = True  # False: a specifier that only the running system knows was left as it is

    @cached_property
    def words(self) -> list[Setting]:
        """The expanded ExecStart, program first."""
        return [word.setting for word in self.argv]

    @cached_property
    def environment(self) -> dict[str, Setting]:
        return self.inherited | {name: Setting(each.value.text, each.source) for name, each in self.variables.items()}

    def expand(self, command: Command) -> list[Word]:
        """Raises BadWord past MAX_BYTES."""
        program, *words = command.words
        if ":" not in command.prefixes:
            if sum(unitwords.expanded_size(word, self.variables) for word in words) > MAX_BYTES:
                raise BadWord(f"more than {MAX_BYTES >> 10} KiB of arguments")
            words = [each for word in words for each in unitwords.expand(word, self.variables)]
        return [program, *words["@" in command.prefixes :]]


def read_service(files: Files, name: str, hostname: str | None = None) -> Service | None:
    """`name` is without `.service`. None if there is no unit. `hostname` is for `%H`; the default is /etc/hostname."""
    unit = unitfile.find_unit(files, name)
    if unit is None:
        return None
    names = [name]
    if target := unitfile.alias_target(unit):
        names.insert(0, target)
        unit = unitfile.find_unit(files, target) or unit
    loader = _Loader(files, Service(name), Specifiers(files, names[0], unit.real, hostname))
    loader.load(unit, names)
    defaults = _Loader(files, Service(name), loader.specifiers).default_environment()
    loader.service.inherited = {name: value for name, value in defaults.items() if name not in loader.unset}
    return loader.service


@dataclass
class _Loader:
    files: Files
    service: Service
    specifiers: Specifiers
    commands: list[Command] = field(default_factory=list)
    environment_files: list[Setting] = field(default_factory=list)
    unset: list[str] = field(default_factory=list)
    aliases: list[str] = field(default_factory=list)
    oneshot: bool = False
    last_reset: Source | None = None
    ignored_command: Problem | None = None  # why the last ExecStart line that systemd ignores is not valid
    size: int = 0

    def load(self, unit: Entry, names: list[str]) -> None:
        if unit.problem:
            self._fail(unit.problem)
        elif not unit.data:
            self._fail(Problem(f"{self.service.name}.service is masked by {unit.path}", Source(unit.path)))
        self._fail(self._read_unit_file(unit))
        names += [alias for alias in self.aliases if alias not in names and self._is_alias(alias, names[0])]
        directories = unitfile.drop_in_directories(self.files, names)
        for entry in (*directories, *map(self.files.get, unitfile.drop_ins(directories))):
            if entry.kind == "unreadable":
                self._fail(entry.problem)
            elif entry.kind == "file" and entry.path.endswith(".conf") and (problem := self._read_unit_file(entry)):
                self.service.ignored.append(problem)
        self._read_environment_files()
        self._build_command(unit)
        self.service.exact = not self.specifiers.unresolved

    def default_environment(self) -> dict[str, Setting]:
        for path in (_SYSTEM_CONF, *unitfile.drop_ins([self.files.get(f"{_SYSTEM_CONF}.d")])):
            with contextlib.suppress(BadLine, BadWord):
                for directive in unitfile.directives(self._open(self.files.get(path))):
                    if (directive.section, directive.key) == ("Manager", "DefaultEnvironment"):
                        self._take_environment(directive.value)
        return self.service.environment

    def _fail(self, problem: Problem | None) -> None:
        """The first problem stands: what follows from a file that we could not read is not certain."""
        self.service.problem = self.service.problem or problem

    def _is_alias(self, alias: str, name: str) -> bool:
        link = unitfile.find_unit(self.files, alias)
        return link is not None and unitfile.alias_target(link) == name

    def _open(self, entry: Entry) -> Traced:
        self.service.files.append(entry.path)
        self.size += len(entry.data)
        if self.size <= MAX_BYTES:
            return Traced.of_file(entry.path, entry.data)
        message = f"{entry.path} was not read: the service's files hold more than {MAX_BYTES >> 10} KiB"
        self._fail(Problem(message, Source(entry.path), certain=False))
        return Traced()

    def _read_unit_file(self, entry: Entry) -> Problem | None:
        """Returns why systemd stops reading it. That is fatal in the unit, but in a drop-in loses only the rest."""
        try:
            for directive in unitfile.directives(self._open(entry)):
                if directive.section == "Service":
                    self._take(directive)
                elif (directive.section, directive.key) == ("Install", "Alias"):
                    self.aliases += re.findall(r"(?<!\S)([\w.-]+)\.service\b", directive.value.value)[:8]
        except BadLine as error:
            problem = Problem(f"systemd stops reading {entry.path} at a line with {error}", error.source)
            if isinstance(error, _BadCommand):
                self.ignored_command = problem
            return problem
        return None

    def _take(self, directive: Directive) -> None:
        key, value, source = directive.key, directive.value, directive.line
        try:
            if key == "ExecStart":
                self._take_commands(directive)
            elif key == "Environment":
                self._take_environment(value)
            elif key == "EnvironmentFile" and not value.value:
                self.environment_files.clear()
            elif key == "EnvironmentFile":
                if not (path := self._resolved(value).text).removeprefix("-").startswith("/"):
                    raise BadWord("a path that is not absolute")
                self.environment_files.append(Setting(path, source.source))
            elif key == "UnsetEnvironment":
                names = [word.text.value for word in unitwords.split(value, "environment")]
                self.unset = self.unset + names if names else []
            elif key == "WorkingDirectory":
                directory = self._resolved(value).text.removeprefix("-")
                self.service.working_directory = "/root" if directory == "~" else posixpath.join("/", directory)
            elif key == "Type":
                self.oneshot = value.value == "oneshot"
        except BadWord as error:
            self._ignore(f"{key}= has {error}", source)
            if key == "ExecStart":
                self.ignored_command = self.service.ignored[-1]

    def _ignore(self, what: str, where: Traced) -> None:
        self.service.ignored.append(Problem(f"systemd ignores a setting: {what}", where.source))

    def _resolved(self, text: Traced) -> Traced:
        return unitwords.with_specifiers(text, self.specifiers.resolve)

    def _take_environment(self, value: Traced) -> None:
        if not value.value:
            self.service.variables.clear()
        for word in unitwords.split(value, "environment"):
            try:
                text = self._resolved(word.text)
                name, equals, _ = text.value.partition("=")
                if not (equals and envfile.is_name(name) and envfile.is_utf8(text.text)):
                    raise BadWord("a word that is not NAME=value (quote a value that holds blanks)")
                self.service.variables[name] = Assignment(name, text.cut(len(name) + 1), word.extent)
            except BadWord as error:
                self._ignore(f"Environment= has {error}", word.extent)

    def _take_commands(self, directive: Directive) -> None:
        if not directive.value.value:
            self.service.replaced += self.commands
            self.commands, self.last_reset = [], directive.line.source
        words = unitwords.split(directive.value, "command")
        for first in words:
            if first.text.value == _SEMICOLON:
                continue
            program = first.text.value[len(prefixes := _PREFIXES.findall(first.text.value)[0]) :]
            try:
                if not program or program.endswith("/") or ("/" in program and not program.startswith("/")):
                    raise BadWord("a program that is neither a name nor an absolute path")
                command = [replace(first, text=self._resolved(first.text.cut(len(prefixes)))), *self._arguments(words)]
            except BadWord as error:
                if "-" in prefixes:
                    raise
                raise _BadCommand(f"an ExecStart= that has {error}", directive.line.source) from None
            self.commands.append(Command(command, prefixes, directive.line))

    def _arguments(self, words: Iterator[Word]) -> Iterator[Word]:
        for word in words:
            if word.extent.value == _SEMICOLON:
                return
            escaped = word.extent.value == "\\;"
            yield Word(word.extent.meaning(";") if escaped else self._resolved(word.text), word.extent)

    def _read_environment_files(self) -> None:
        for number, named in enumerate(self.environment_files):
            pattern = named.value.removeprefix("-")
            if number == MAX_ENVIRONMENT_FILES or len(pattern) > MAX_PATTERN:
                limits = (
                    f"more than {MAX_ENVIRONMENT_FILES} environment files, or a path of over {MAX_PATTERN} characters"
                )
                self._fail(Problem(f"{self.service.name}.service was not read: it has {limits}", named.source, False))
                break
            self.service.environment_files.append(Setting(pattern, named.source))
            for entry in map(self.files.get, _glob(self.files, pattern) or [pattern]):
                problem = entry.problem or self._read_environment_file(entry)
                if problem and (pattern == named.value or not problem.certain):
                    self._fail(problem if entry.kind != "missing" else replace(problem, source=named.source))
                elif problem and entry.kind != "missing":
                    self.service.ignored.append(problem)
        unset = set(self.unset)
        for name, each in list(self.service.variables.items()):
            if name in unset or f"{name}={each.value.value}" in unset:
                del self.service.variables[name]

    def _read_environment_file(self, entry: Entry) -> Problem | None:
        """One bad value loses the whole file."""
        found = list(envfile.assignments(self._open(entry)))
        if b"\0" in entry.data:
            return Problem(f"systemd cannot load {entry.path}: it holds a NUL byte", Source(entry.path))
        for each in found:
            if not envfile.is_utf8(each.name + each.value.value):
                return Problem(f"systemd cannot load {entry.path}: a value is not UTF-8", each.source)
        for each in found:
            if envfile.is_name(each.name):
                self.service.variables[each.name] = each
            else:
                self._ignore("no variable can have this name (`export` and a byte order mark count)", each.extent)
        return None

    def _build_command(self, unit: Entry) -> None:
        service = self.service
        if not self.commands:
            missing = Problem(f"{service.name}.service has no ExecStart", self.last_reset or Source(unit.path))
            self._fail(self.ignored_command or missing)
            return
        service.command = self.commands[-1]
        if len(self.commands) > 1 and not self.oneshot:
            message = f"{service.name}.service has a second ExecStart, with no empty `ExecStart=` before it"
            self._fail(Problem(message, self.commands[1].line.source))
        try:
            service.argv = service.expand(service.command)
        except BadWord as error:
            self._fail(Problem(f"{service.name}.service was not read: it has {error}", Source(unit.path), False))


def _glob(files: Files, pattern: str) -> list[str]:
    if not _GLOB.search(pattern):
        return [pattern]
    paths = [""]
    for part in filter(None, pattern.split("/")):
        if not _GLOB.search(part):
            paths = [f"{path}/{part}" for path in paths]
            continue
        directories = [files.get(path or "/") for path in paths]
        if unreadable := [directory.path for directory in directories if directory.kind == "unreadable"]:
            return unreadable
        matches = (
            posixpath.join(directory.path, name)
            for directory in directories
            for name in directory.names
            if fnmatch.fnmatchcase(name, part.replace("[^", "[!")) and (part[0] == "." or name[0] != ".")
        )
        paths = list(islice(matches, MAX_FILES + 1))  # one more than can be read, so that the limit is reported
    return sorted(path for path in paths if files.get(path).kind != "missing")
