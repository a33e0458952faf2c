# SPDX-License-Identifier: GPL-3.0-or-later
"""Evaluate one of kubespray's assertions for a host, as far as that can be done before the run."""

from __future__ import annotations

import contextlib
import re
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import jinja2
from ansible.errors import AnsibleError
from jinja2 import nodes

from ..._ansible_core.private import trusted
from ..._base.secrets import is_secret_name, mask
from ..._model.assertion import Assertion
from ..scope import Scope
from .tasks import Program, Step

_LOOKUPS = ("lookup", "query", "q")
# These errors are about what the gate lacks, and not about the user's values.
_LACKING = re.compile(
    r"is undefined|[Nn]o (?:filter|test) named|Could not load|required Python library|[Vv]ault|ecrypt"
)
_LARGE = ("hostvars", "groups", "vars", "ansible_play_hosts", "ansible_play_hosts_all", "ansible_play_batch")


# By condition and loop item: whether it holds, or the error, and the variables that this rests on.
Answers = dict[str, tuple[bool | type[Exception], set[str]]]


class _Unknown(Exception):
    """The answer rests on something that only the run will know."""


class _Raises(Exception):
    """The expression fails with these values, as it will in the run."""


@dataclass(frozen=True)
class Context:
    """What one host brings to each assertion."""

    scope: Scope
    templar: Any
    variables: Mapping[str, Any]  # the inventory's
    strongest: Mapping[str, Any]  # -e, and the facts that we have
    is_unknown: Callable[[str], bool]
    runs: Callable[[Step], bool]
    _results: dict[str, Any] = field(default_factory=dict)

    def evaluate(self, template: Any, values: dict[str, Any]) -> Any:
        """Many tasks inherit one condition, and compiling it is what takes the time."""
        key = _written([template, {name: value for name, value in values.items() if name not in _LARGE}])
        if key not in self._results:
            self._results[key] = self.templar.copy_with_new_env(available_variables=values).template(template)
        return self._results[key]

    def fingerprint(self, name: str) -> str:
        """Equal on two hosts if the variable is."""
        return "" if name in _LARGE else _written(self.strongest.get(name, self.variables.get(name, ...)))


class Evaluation:
    def __init__(self, context: Context, program: Program, step: Step, position: int, answers: Answers) -> None:
        self.answers = answers
        self._used: set[str] = set()  # the variables behind the expression at hand
        self._context, self._program, self._step, self._position = context, program, step, position
        defaults = context.scope.defaults
        self._item: dict[str, Any] = {}
        self._layers = [self._item, context.strongest, *step.above, defaults.above, context.variables]
        self._layers += [*step.below, defaults.below]
        self._last: Any = None  # the condition that was evaluated last

    def outcome(self) -> Assertion | None:
        """None if the task passes or is skipped."""
        step = self._step
        try:
            if step.loop is None:
                return self._outcome()
            # Conditions from above do not use the item, and may be what makes the loop valid.
            if self._all(step.when[: len(step.when) - len(step.own_when)]) is False:
                return None
            self._used = set()
            self.answers["loop"] = True, self._used
            for item in self._template(step.loop):
                self._item["item"] = item
                if failed := self._outcome():
                    return failed
        except (_Unknown, _Raises):
            return Assertion(step.name, step.source)
        return None

    def _outcome(self) -> Assertion | None:
        step = self._step
        try:
            reached = self._all(step.when)
            if reached is False or (step.that is not None and self._all(step.that, certain=bool(reached))):
                return None
            if not reached or step.repeated or (step.that is not None and self._all(step.that) is None):
                raise _Unknown
        except _Raises:
            failed = self._failed("The condition cannot be evaluated with these values.", [self._last])
            if step.repeated or not failed.variables:
                raise _Unknown from None
            return failed
        deciding = [self._last] if step.that is not None else []
        return self._failed(None, [*deciding, *reversed(step.own_when)] or [*step.when[-1:]] or [True])

    def _all(self, conditions: tuple[Any, ...], certain: bool = True) -> bool | None:
        """None if none is false and some are unknown. An error counts only where the run surely gets that far."""
        known = True
        for condition in conditions:
            try:
                if not self._holds(condition):
                    return False
            except _Unknown:
                known = False
            except _Raises:
                if known and certain:
                    raise
                known = False
        return known or None

    def _holds(self, condition: Any) -> bool:
        self._last = condition
        key = f"{condition} {_written(self._item)}"
        if key not in self.answers:
            self._used = set()
            answer: bool | type[Exception]
            try:
                answer = {"True": True, "False": False}.get(str(self._template(_as_template(condition))), _Unknown)
            except (_Unknown, _Raises) as error:
                answer = type(error)
            self.answers[key] = answer, self._used
        answer = self.answers[key][0]
        if not isinstance(answer, bool):
            raise answer
        return answer

    def _template(self, template: Any) -> Any:
        names = self._behind(template)
        self._used.update(names)
        if any(self._is_unknown(name) for name in names):
            raise _Unknown
        values = {}
        for name in names:
            if (layer := self._layer(name)) is not None:
                ours = any(layer is each for each in (*self._step.above, *self._step.below))
                values[name] = _trusted_throughout(layer[name]) if ours else layer[name]
        if any(name.startswith("lookup ") for name in names):
            values = {name: layer[name] for layer in reversed(self._layers) for name in layer} | values
        try:
            return self._context.evaluate(_trusted_throughout(template), values)
        except Exception as error:  # up to ansible-core 2.18, whatever a filter raises comes through
            raise (_Unknown if "hostvars" in names or _LACKING.search(str(error)) else _Raises) from None

    def _behind(self, template: Any) -> dict[str, None]:
        """The variables that a template uses, then those that they use, and so on."""
        names = list(dict.fromkeys(_names_in(template)))
        for name in names:
            if name not in _LARGE:
                names += [each for each in dict.fromkeys(_names_in(self._raw(name))) if each not in names]
        return dict.fromkeys(names)

    def _failed(self, error: str | None, conditions: list[Any]) -> Assertion:
        step, scope = self._step, self._context.scope
        self._used = set()
        self.answers["message"] = True, self._used
        names = [name for condition in conditions for name in self._behind(_as_template(condition))]
        if "item" in names:  # which was evaluated before, so that only its name can lead back
            looped = self._behind(step.loop)
            names += [word for word in re.findall(r"\w+", _written(self._item)) if word in looped] or looped
        message = error or self._text(step.message or ("Assertion failed" if step.that else "Failed as requested"))
        if "lookup varnames" in names:
            names += re.findall(r"\w+", message)
        changed = [name for name in names if self._is_changed(name)]
        sources = {name: source for name in changed if (source := scope.source(name))}
        condition = " ".join(str(conditions[0]).split())
        condition = condition if step.that or error else f"not ({condition})"
        return Assertion(self._text(step.name), step.source, message, condition, sources)

    def _is_changed(self, name: str) -> bool:
        """Whether the user gave the variable another value than kubespray's default."""
        scope = self._context.scope
        if name in _LARGE or name.startswith(("ansible_", "inventory_", "group_names")) or not scope.is_set(name):
            return False
        default = ChainMap(*self._step.below, scope.defaults.below).get(name, ...)
        return bool(self._raw(name) != default)

    def _text(self, template: Any) -> str:
        """A template that would show a secret, or needs a fact, is quoted as it is written."""
        names = self._behind([template, self._step.loop])
        text = str(template)
        if "{" in text and not any(is_secret_name(name) or _is_vaulted(self._raw(name)) for name in names):
            with contextlib.suppress(_Unknown, _Raises):
                text = mask(str(self._template(template)))
        return " ".join(text.split())[:600]

    def _layer(self, name: str) -> Mapping[str, Any] | None:
        return next((layer for layer in self._layers if name in layer), None)

    def _raw(self, name: str) -> Any:
        return (self._layer(name) or {}).get(name)

    def _is_unknown(self, name: str) -> bool:
        return name not in self._context.strongest and (self._context.is_unknown(name) or self._is_set_by_run(name))

    def _is_set_by_run(self, name: str) -> bool:
        for position, setter in self._program.setters.get(name, ()):
            if position <= self._position:
                before = replace(self._program, setters=self._program.setters | {name: []})
                evaluation = Evaluation(self._context, before, setter, position, {})
                reached = evaluation._all(setter.when, certain=False)
                self._used.update(*(names for _, names in evaluation.answers.values()))
                if reached is not False:
                    return True
        return False


def _as_template(condition: Any) -> str:
    text = str(condition)
    return text if "{{" in text or "{%" in text else f"{{% if {text} %}}True{{% else %}}False{{% endif %}}"


def _names_in(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _names_in(item)
    elif isinstance(value, str) and "{" in value:
        yield from _parsed("".join(value))


@cache
def _parsed(template: str) -> list[str]:
    """A lookup counts as the variable `lookup NAME`."""
    try:
        tree = jinja2.Environment().parse(template)
    except jinja2.TemplateSyntaxError:
        return ["lookup of an unknown kind"]
    calls = [call for call in tree.find_all(nodes.Call) if getattr(call.node, "name", None) in _LOOKUPS]
    plugins = [str(getattr(call.args[0], "value", "")) if call.args else "" for call in calls]
    names = [name.name for name in tree.find_all(nodes.Name) if name.name not in _LOOKUPS]
    return names + [f"lookup {plugin.removeprefix('ansible.builtin.')}" for plugin in plugins]


def _trusted_throughout(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _trusted_throughout(item) for key, item in value.items()}
    return [_trusted_throughout(item) for item in value] if isinstance(value, list) else trusted(value)


def _is_vaulted(value: Any) -> bool:
    if isinstance(value, dict | list):
        return any(map(_is_vaulted, value.values() if isinstance(value, dict) else value))
    return "Encrypted" in type(value).__name__


def _written(value: Any) -> str:
    try:
        return repr(value)
    except AnsibleError:  # a vault that cannot be opened
        return "vault"
