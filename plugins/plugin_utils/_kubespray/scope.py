# SPDX-License-Identifier: GPL-3.0-or-later
"""A host's variables as kubespray's roles will see them."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from ansible.errors import AnsibleError

from .._ansible_core.private import trusted
from .._base.secrets import mask
from .._model.base import Problem, Setting, Source
from . import origin
from .defaults import Defaults

_UNDEFINED = re.compile(r"'(\w+)' is undefined")
_ESSENTIAL = ("kube_version", "kube_image_repo", "container_manager")  # even a default that fails leaves no verdict


class Scope:
    def __init__(self, variables: Mapping[str, Any], templar: Any, defaults: Defaults, roles: str | None) -> None:
        """`roles` is the checkout's roles directory. Variables that were loaded from there are not the inventory's."""
        self.defaults = defaults
        self.unresolved: dict[str, Problem] = {}
        self._variables = variables
        self._base_templar = templar
        self._templar: Any = None
        self._roles = roles
        self._merged = {**defaults.below, **variables, **defaults.above}
        self._values: dict[str, Any] = {}
        self._sources: dict[str, Source] = {}

    def assume(self, name: str, value: str | None) -> None:
        """Supply a default that no checkout gave."""
        if value is not None:
            self.defaults.below[name] = value
            self._merged.setdefault(name, value)
            self._templar = None

    def is_set(self, name: str) -> bool:
        """Whether the inventory, or `-e`, decides this variable."""
        if name not in self._variables or name in self.defaults.above:
            return False
        mark = origin.marked(self._variables[name]) if self._roles else None
        return not (mark and self._roles and mark.file.startswith(self._roles))

    def source(self, *names: str) -> Source | None:
        """Where the first of these that the inventory sets is written."""
        name = next(filter(self.is_set, names), None)
        if name and name not in self._sources:
            self._sources[name] = origin.locate(self._variables, name)
        return self._sources[name] if name else None

    def raw(self, name: str) -> Any:
        return self._merged.get(name)

    def value(self, name: str) -> Any:
        """None if there is none. A template of the inventory's that fails is noted in `unresolved`."""
        if name not in self._values:
            self._values[name] = self.evaluate(name, self.raw(name))
        return self._values[name]

    def evaluate(self, name: str, part: Any) -> Any:
        """A variable's value, or a part of it."""
        try:
            value = self._template(part)
            # Up to ansible-core 2.18 a vault is opened only when its text is asked for.
            return value if isinstance(value, list | dict | int | float | None) else str(value)
        except (AnsibleError, RecursionError) as error:
            if self.is_set(name) or name in _ESSENTIAL:
                self._note(name, error)
            return None

    def text(self, name: str) -> str | None:
        return _as_text(self.value(name))

    def setting(self, name: str) -> Setting | None:
        text = self.text(name)
        return Setting(text, self.source(name)) if text else None

    def default(self, name: str) -> str | None:
        try:
            return _as_text(self._template(trusted(self.defaults.below.get(name))))
        except (AnsibleError, RecursionError):
            return None

    def _template(self, value: Any) -> Any:
        if _plain(value):
            return value
        if self._templar is None:
            self._templar = self._base_templar.copy_with_new_env(available_variables=self._merged)
        return self._templar.template(value)

    def _note(self, name: str, error: Exception) -> None:
        # Ansible's message quotes the template, which may hold a password. Only a name is taken from it.
        missing = _UNDEFINED.search(str(error))
        why = f"uses {missing[1]}, which is undefined" if missing else "cannot be evaluated"
        self.unresolved[name] = Problem(f"{name} {why}", self.source(name), certain=False)


def _plain(value: Any) -> bool:
    if isinstance(value, list):
        return all(isinstance(item, str) and _plain(item) for item in value)
    return "{" not in value if isinstance(value, str) else isinstance(value, int | float | None)


def _as_text(value: Any) -> str | None:
    # Joining makes a plain str of Ansible's subclasses.
    return None if isinstance(value, list | dict | None) else mask("".join(str(value)).strip())
