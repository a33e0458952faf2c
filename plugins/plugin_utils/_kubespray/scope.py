# SPDX-License-Identifier: GPL-3.0-or-later
"""A host's variables as kubespray's roles will see them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .._ansible_core.private import extra_variables
from .._base.secrets import mask
from .._model.base import Problem, Setting, Source
from . import origin
from .defaults import Defaults
from .render.jinja import Compiled
from .render.variables import Unevaluable, Variables

_ESSENTIAL = ("kube_version", "kube_image_repo", "container_manager")  # even a default that fails leaves no verdict
_ANSIBLES_OWN = ("ansible_", "inventory_", "playbook_dir", "groups", "group_names", "hostvars", "omit", "vars")


class Scope:
    def __init__(
        self,
        variables: Mapping[str, Any],
        templar: Any,
        defaults: Defaults,
        roles: str | None,
        code: Compiled | None = None,
        facts: Mapping[str, Any] | None = None,
    ) -> None:
        """`roles` is the checkout's roles directory. Variables that were loaded from there are not the inventory's.

        `code` has templates that are compiled already. `facts` stand in for those that kubespray will gather.
        """
        self.defaults = defaults
        self.task_variables = variables
        self.facts = facts or {}
        self.unresolved: dict[str, Problem] = {}
        self._templar, self._roles, self._code = templar, roles, {} if code is None else code
        self._extra = extra_variables(templar)
        self._merged = {**defaults.below, **defaults.of_nodes, **self.facts, **variables, **defaults.above}
        self._merged |= self._extra | {name: fact for name, fact in self.facts.items() if name == "ansible_facts"}
        self._sources: dict[str, Source] = {}
        self.evaluator = Variables(self._merged, self._extra, templar, self._code)

    def evaluator_of(self, variables: Mapping[str, Any]) -> Variables:
        """For another host of the inventory."""
        merged = {**self.defaults.below, **variables, **self.defaults.above}
        return Variables(merged, self._extra, self._templar, self._code)

    def assume(self, name: str, value: str | None) -> None:
        """Supply a default that no checkout gave."""
        if value is not None:
            self.defaults.below[name] = value
            self._merged.setdefault(name, value)

    def is_set(self, name: str) -> bool:
        """Whether the inventory, or `-e`, decides this variable."""
        if name not in self.task_variables or (name in self.defaults.above and name not in self._extra):
            return False
        mark = origin.marked(self.task_variables[name]) if self._roles else None
        return not (mark and self._roles and mark.file.startswith(self._roles))

    def is_written(self, name: str) -> bool:
        """Like `is_set`, but not for facts and Ansible's own variables."""
        return not name.startswith(_ANSIBLES_OWN) and self.is_set(name)

    def source(self, *names: str) -> Source | None:
        """Where the first of these that the inventory sets is written."""
        name = next(filter(self.is_set, names), None)
        if name and name not in self._sources:
            self._sources[name] = origin.locate(self.task_variables, name)
        return self._sources[name] if name else None

    def raw(self, name: str) -> Any:
        return self._merged.get(name)

    def strict(self, name: str) -> Any:
        """None if there is none. Raises Unevaluable, which is an AnsibleError."""
        return self.evaluator.value(name) if name in self.evaluator else None

    def value(self, name: str) -> Any:
        """None if there is none. A template of the inventory's that fails is noted in `unresolved`."""
        try:
            return self.strict(name)
        except Unevaluable as error:
            self._note(name, error)
            return None

    def evaluate(self, name: str, part: Any) -> Any:
        """A part of a variable's value."""
        try:
            return self.evaluator.evaluate(part)
        except Unevaluable as error:
            self._note(name, error)
            return None

    def text(self, name: str) -> str | None:
        return _as_text(self.value(name))

    def setting(self, name: str) -> Setting | None:
        text = self.text(name)
        return Setting(text, self.source(name)) if text else None

    def default(self, name: str) -> str | None:
        try:
            return _as_text(self.evaluator.evaluate(self.defaults.below.get(name)))
        except Unevaluable:
            return None

    def _note(self, name: str, error: Unevaluable) -> None:
        if self.is_set(name) or name in _ESSENTIAL:
            self.unresolved[name] = Problem(f"{name} {error.why}", self.source(name), certain=False)


def _as_text(value: Any) -> str | None:
    return None if isinstance(value, list | dict | None) else mask(str(value).strip())
