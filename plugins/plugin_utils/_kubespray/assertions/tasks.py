# SPDX-License-Identifier: GPL-3.0-or-later
"""Follow a checkout's playbook through its roles and includes, and list the tasks that can stop the run.

Ansible's own loader needs every module and collection that the roles use, and does not follow dynamic includes.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import yaml
from ansible.playbook.role.include import RoleInclude

from ..._base.errors import BadInput
from ..._model.base import Source
from ..checkout import DEFAULTS_ROLES
from ..document import Loader, read_text

Variables = dict[str, Any]

_PLACEHOLDER = re.compile(r"([^{]*)\{\{([^{}]*)\}\}([^{]*)")


@dataclass(frozen=True)
class Step:
    """A task, with all that it inherits from the play, roles, includes and blocks above it."""

    hosts: str = "all"
    when: tuple[Any, ...] = ()
    tags: frozenset[str] = frozenset()
    include_tags: tuple[frozenset[str], ...] = ()  # each dynamic include above it must be selected too
    above: tuple[Variables, ...] = ()  # variables that outrank the inventory, the strongest first
    below: tuple[Variables, ...] = ()  # role defaults
    run_once: bool = False
    tolerant: bool = False  # its failure does not stop the run
    repeated: bool = False  # an include above it loops
    files: tuple[Path, ...] = ()  # that lead to it
    name: str = ""
    source: Source = field(default=Source(""))
    that: tuple[Any, ...] | None = None  # None for `fail`
    own_when: tuple[Any, ...] = ()
    message: Any = None
    loop: Any = None


@dataclass
class Program:
    assertions: list[Step] = field(default_factory=list)
    # For each name that the run registers or sets: how many assertions come before, and the task that does it.
    setters: dict[str, list[tuple[int, Step]]] = field(default_factory=dict)


class _TaskLoader(Loader):
    """Notes the line of each assertion."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Variables:
        mapping = {_short(key): value for key, value in super().construct_mapping(node, deep).items()}
        return mapping | {"line": node.start_mark.line + 1} if "assert" in mapping or "fail" in mapping else mapping


class Reader:
    def __init__(self, checkout: Path) -> None:
        self.program = Program()
        self._checkout = checkout
        self._loaded: dict[Path, Any] = {}
        self._of_play: tuple[Variables, Variables] = ({}, {})  # the vars and defaults of all roles of the play

    def playbook(self, path: Path, outer: Step) -> None:
        for play, step in self._entries(path, outer):
            if "import_playbook" in play:
                self.playbook((path.parent / play["import_playbook"]).resolve(), step)
                continue
            self._of_play = {}, {}
            above, below = self._of_play
            hosts = ",".join(map(str, _listed(play.get("hosts"))))
            step = replace(step, hosts=hosts, above=(above, *step.above), below=(below,))
            self._tasks(play.get("pre_tasks"), step, path.parent)
            for entry in _listed(play.get("roles")):
                self._role_entry(entry, step, public=True)
            self._tasks([*_listed(play.get("tasks")), *_listed(play.get("post_tasks"))], step, path.parent)

    def _role_entry(self, entry: Any, outer: Step, public: bool) -> None:
        entry = entry if isinstance(entry, dict) else {"role": entry}
        parameters = {name: value for name, value in entry.items() if name not in RoleInclude.fattributes}
        step = _inherit(outer, entry)
        self._role(self._directory(entry), "main", replace(step, above=(parameters, *step.above)), public)

    def _role(self, role: Path, tasks_from: str, step: Step, public: bool) -> None:
        if role in step.files:
            return
        above, below = self._variables(role, "vars"), self._variables(role, "defaults")
        step = replace(step, above=(*step.above, above), below=(below, *step.below))
        if public:
            self._of_play[0].update(above)
            self._of_play[1].update(below)
        for entry in self._dependencies(role):
            self._role_entry(entry, replace(step, files=(*step.files, role)), public)
        for path in role.glob(f"tasks/{re.sub(r'[.]ya?ml$', '', tasks_from)}.y*ml"):
            self._file(path, step, role / "tasks")

    def _directory(self, entry: Any) -> Path:
        return (
            self._checkout / "roles" / str(entry.get("role", entry.get("name")) if isinstance(entry, dict) else entry)
        )

    def _dependencies(self, role: Path) -> list[Any]:
        return _listed((self._load(role / "meta/main.yml") or {}).get("dependencies"))

    def _file(self, path: Path, step: Step, base: Path) -> None:
        if path not in step.files:
            self._tasks(self._load(path), replace(step, files=(*step.files, path)), base)

    def _tasks(self, tasks: Any, outer: Step, base: Path) -> None:
        for task in _listed(tasks):
            if isinstance(task, dict):
                self._task(task, outer, base)

    def _task(self, task: Variables, outer: Step, base: Path) -> None:
        step = _inherit(outer, task)
        loop = task.get("loop", task.get("with_items"))
        odd_loop = "loop_control" in task or any(key.startswith("with_") and key != "with_items" for key in task)
        facts = task.get("set_fact")
        for name in filter(None, [task.get("register"), *(facts if isinstance(facts, dict) else ())]):
            # A skipped task still registers a result.
            setter = replace(step, when=()) if name == task.get("register") else step
            self.program.setters.setdefault(name, []).append((len(self.program.assertions), setter))
        if "block" in task:
            self._tasks(task["block"], step, base)
            self._tasks(task.get("rescue"), replace(step, tolerant=True), base)
            self._tasks(task.get("always"), _inherit(outer, task | {"rescue": None}), base)
        elif "line" in task and not step.tolerant:
            given = task.get("assert", task.get("fail"))
            arguments = given if isinstance(given, dict) else {}
            found = replace(
                step,
                repeated=step.repeated or odd_loop or isinstance(given, str),
                name=str(task.get("name") or "an unnamed task"),
                source=Source(os.path.relpath(step.files[-1], self._checkout), task["line"]),
                that=tuple(_listed(arguments.get("that"))) if "assert" in task else None,
                own_when=tuple(_listed(task.get("when"))),
                message=arguments.get("fail_msg", arguments.get("msg")),
                loop=loop,
            )
            self.program.assertions.append(found)
        for action in {"import_tasks", "include_tasks", "import_role", "include_role"}.intersection(task):
            given = task[action] if isinstance(task[action], dict) else {"file": task[action]}
            if action.startswith("include"):
                # Of its keywords only `when` and `vars` hold for the tasks inside.
                step = _inherit(outer, {key: task.get(key) for key in ("when", "vars")})
                selects = (*step.include_tags, _inherit(outer, task).tags)
                step = replace(step, include_tags=selects, repeated=step.repeated or odd_loop or loop is not None)
                step = _inherit(step, given.get("apply") or {})
            if action.endswith("role"):
                for role, chosen in _choices([self._checkout / "roles"], str(given.get("name")), step):
                    self._role(role, given.get("tasks_from", "main"), chosen, action == "import_role")
            else:
                for path, chosen in _choices([step.files[-1].parent, base], str(given.get("file")), step):
                    self._file(path, chosen, base)

    def _entries(self, path: Path, outer: Step) -> Iterator[tuple[Variables, Step]]:
        for play in _listed(self._load(path)) if path not in outer.files else ():
            yield play, _inherit(replace(outer, files=(*outer.files, path)), play)

    def _variables(self, role: Path, kind: str) -> Variables:
        """With those of the roles that it depends on, but without kubespray's defaults, which every step has."""
        directory = role / kind
        if directory not in self._loaded:
            merged = self._loaded[directory] = {}
            for entry in self._dependencies(role):
                merged.update(self._variables(self._directory(entry), kind))
            for path in sorted([*directory.glob("main.y*ml"), *directory.glob("main/*.y*ml")]):
                merged.update({} if role.name in DEFAULTS_ROLES else self._load(path) or {})
        variables: Variables = self._loaded[directory]
        return variables

    def _load(self, path: Path) -> Any:
        if path not in self._loaded:
            try:
                self._loaded[path] = yaml.load(read_text(path) or "", _TaskLoader)
            except (yaml.YAMLError, ValueError, RecursionError):
                raise BadInput(f"{path}: this file of the kubespray checkout is not valid YAML") from None
        return self._loaded[path]


def _inherit(outer: Step, keywords: Variables) -> Step:
    return replace(
        outer,
        when=(*outer.when, *_listed(keywords.get("when"))),
        tags=outer.tags.union(map(str, _listed(keywords.get("tags")))),
        above=(keywords["vars"], *outer.above) if keywords.get("vars") else outer.above,
        run_once=bool(keywords.get("run_once", outer.run_once)),
        tolerant=outer.tolerant
        or bool(keywords.get("ignore_errors") or keywords.get("rescue"))
        or "failed_when" in keywords,
    )


def _choices(directories: list[Path], name: str, step: Step) -> list[tuple[Path, Step]]:
    """A name such as `network_plugin/{{ plugin }}` stands for each match, under the condition that it is the one."""
    if not (parts := _PLACEHOLDER.fullmatch(name)):
        return [(directory / name, step) for directory in directories if (directory / name).exists()][:1]
    before, expression, after = parts.groups()
    found = []
    for path in sorted(directories[0].glob(f"{before.lstrip('/')}*{after}")):
        value = str(path.relative_to(directories[0])).removeprefix(before).removesuffix(after)
        found.append((path, replace(step, when=(*step.when, f"({expression.strip()}) == {value!r}"))))
    return found


def _short(key: Any) -> Any:
    return key.removeprefix("ansible.builtin.") if isinstance(key, str) else key


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]
