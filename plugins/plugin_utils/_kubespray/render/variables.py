# SPDX-License-Identifier: GPL-3.0-or-later
"""Evaluate one host's variables and templates, and remember which variables each value was made from."""

from __future__ import annotations

import ast
import re
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import jinja2
from ansible.errors import AnsibleError

from ..._ansible_core.private import is_template
from . import jinja
from .lookups import look_up

_UNDEFINED = re.compile(r"'(\w+)' is undefined")
_NO_PLUGIN = re.compile(r"No (filter|test) named '([\w.]+)'")
_ONE_VARIABLE = re.compile(r"\{\{\s*([A-Za-z_]\w*)\s*\}\}")
_CONSTANTS = ("true", "false", "none")
_NEVER_TEMPLATES = ("groups", "hostvars", "ansible_facts", "fallback_ips")  # and as large as the fleet


class Unevaluable(AnsibleError):  # type: ignore[misc]
    """`why` ends a sentence about the template. It never quotes one, since a template may hold a password."""

    def __init__(self, why: str, undefined: str | None = None, within: tuple[str, ...] = ()) -> None:
        super().__init__(f"the template {why}")
        self.why = why
        self.undefined = undefined  # the variable that is missing, or empty for a part of one
        self.within = within  # the variables that led to the fault, from the innermost

    @property
    def may_lack_fact(self) -> bool:
        return self.undefined is not None and (not self.undefined or self.undefined.startswith("ansible_"))


@dataclass(frozen=True)
class Text:
    content: str
    made_from: dict[int, list[str]]  # by line: the variables that it names, and then those behind them


class Variables:
    def __init__(self, given: Mapping[str, Any], fixed: Mapping[str, Any], templar: Any, code: jinja.Compiled) -> None:
        """`given` is all that is defined before any task runs. No task overrides `fixed`, which comes from `-e`."""
        self.facts: dict[str, Any] = {}  # final values, or why there is none
        self._included: dict[str, Any] = {}
        self._layers = ChainMap({}, dict(fixed), self.facts, self._included, given)  # type: ignore[arg-type]
        self._templar, self._code = templar, code
        self._values: dict[str, Any] = {}
        self._uses: dict[str, dict[str, None]] = {}  # the variables behind each of `_values`
        self._fact_uses: dict[str, dict[str, None]] = {}
        self._open: list[tuple[str, dict[str, None]]] = []
        self._functions = {
            "lookup": self._lookup,
            "query": partial(self._lookup, wantlist=True),
            "q": partial(self._lookup, wantlist=True),
        }

    def __contains__(self, name: str) -> bool:
        return name in self._layers

    def __getitem__(self, name: str) -> Any:
        """For templates: what is undefined, or is made from something undefined, fails only when it is used."""
        if name in self._functions:
            return self._functions[name]
        if name == "vars":
            return self
        try:
            return self.value(name)
        except Unevaluable as error:
            if error.undefined is None:
                raise
            return jinja.Undefined(name=name, exc=partial(_again, error))  # type: ignore[arg-type]

    def value(self, name: str) -> Any:
        """Raises Unevaluable, as the other methods do."""
        try:
            if name not in self._values:
                self._values[name] = self._resolve(name)
            return self._values[name]
        finally:
            if self._open:
                self._open[-1][1].update({name: None, **self._uses.get(name, {})})

    def evaluate(self, part: Any) -> Any:
        """A value with the templates in it evaluated, in Python's own types."""
        if isinstance(part, Mapping):
            return {_scalar(key): self.evaluate(item) for key, item in part.items()}
        if isinstance(part, list | tuple):
            return [self.evaluate(item) for item in part]
        return self._native("value", _scalar(part)) if is_template(part) else _scalar(part)

    def holds(self, condition: Any) -> bool:
        """As `when` takes it."""
        return bool(self._native("condition", _scalar(condition)) if isinstance(condition, str) else condition)

    def render(self, source: str, code: bytes) -> Text:
        parts, line = [], 1
        made_from: dict[int, dict[str, None]] = {}
        pending: list[str] = []

        def output(value: Any, names: tuple[str, ...]) -> Any:
            pending.extend((*names, *(behind for name in names for behind in self._uses.get(name, ()))))
            return "" if value is None else value

        with _failing():
            for part in self._run(code, output):
                breaks = part.count("\n")
                for number in range(line, line + breaks + 1 - part.endswith("\n")) if pending else ():
                    made_from.setdefault(number, {}).update(dict.fromkeys(pending))
                pending.clear()
                parts.append(part)
                line += breaks
        content = jinja.with_final_newlines("".join(parts), source)
        return Text(content, {number: list(names) for number, names in made_from.items()})

    def set_facts(self, facts: Mapping[str, Any]) -> None:
        """As set_fact does: each is evaluated before any is set."""
        done = {}
        for name, written in facts.items():
            with self._noting("") as uses:
                value = self.evaluate(written)
            is_boolean = isinstance(value, str) and value.lower() in ("true", "false", "yes", "no")
            done[name] = (value.lower() in ("true", "yes") if is_boolean else value, uses)
        for name, (value, uses) in done.items():
            self.facts[name], self._fact_uses[name] = value, uses
        self._forget(done)

    def fail_facts(self, names: list[str], error: Unevaluable) -> None:
        self.facts.update(dict.fromkeys(names, error))
        self._forget(dict.fromkeys(names))

    def include(self, variables: Mapping[str, Any]) -> None:
        self._included.update(variables)
        self._forget(variables)

    @contextmanager
    def with_task_variables(self, variables: Mapping[str, Any]) -> Iterator[None]:
        before = self._layers.maps[0]
        self._layers.maps[0] = {**before, **variables}
        self._forget(variables)
        try:
            yield
        finally:
            self._layers.maps[0] = before
            self._forget(variables)

    def _forget(self, names: Mapping[str, Any]) -> None:
        for name in [name for name, uses in self._uses.items() if name in names or not uses.keys().isdisjoint(names)]:
            self._values.pop(name, None)
            del self._uses[name]

    def _resolve(self, name: str) -> Any:
        layer = next((layer for layer in self._layers.maps if name in layer), None)
        if layer is None:
            raise Unevaluable(f"uses {name}, which is undefined", name)
        written = layer[name]
        if layer is self.facts or name in _NEVER_TEMPLATES or isinstance(written, Final):
            made_from = written.made_from if isinstance(written, Final) else self._fact_uses.get(name, ())
            self._uses[name] = dict.fromkeys(made_from)
            if isinstance(written, Unevaluable):
                raise written
            return written.value if isinstance(written, Final) else written
        if any(name == outer for outer, _ in self._open):
            raise Unevaluable("is defined by itself")
        with self._noting(name) as self._uses[name]:
            try:
                return self.evaluate(written)
            except Unevaluable as error:
                raise Unevaluable(error.why, error.undefined, (*error.within, name)) from None

    @contextmanager
    def _noting(self, name: str) -> Iterator[dict[str, None]]:
        self._open.append((name, {}))
        try:
            yield self._open[-1][1]
        finally:
            self._open.pop()

    def _native(self, kind: jinja.Kind, source: str) -> Any:
        """One expression keeps its type. Text that spells a list, a mapping or a boolean becomes one."""
        if (one := _ONE_VARIABLE.fullmatch(source)) and one[1].lower() not in _CONSTANTS:
            return self.value(one[1])
        values: list[Any] = []

        def output(value: Any, names: tuple[str, ...]) -> Any:
            values.append(value)
            return "" if value is None else value

        with _failing():
            if (kind, source) not in self._code:
                self._code[kind, source] = jinja.compile_template(kind, source)
            text = "".join(self._run(self._code[kind, source], output))
        if len(values) == 1 and not isinstance(values[0], str) and text == str("" if values[0] is None else values[0]):
            return values[0]
        if values != [text] and (text.startswith(("[", "{")) or text in ("True", "False")):
            try:
                return ast.literal_eval(text)
            except (ValueError, SyntaxError, TypeError):
                pass
        return jinja.with_final_newlines(text, source)

    def _run(self, code: bytes, output: Callable[[Any, tuple[str, ...]], Any]) -> Iterator[str]:
        template = jinja.load_template(code)
        names = ChainMap({jinja.VARIABLES: self, jinja.OUTPUT: output}, template.globals, _Defined(self))
        return template.root_render_func(template.new_context(names, shared=True))  # type: ignore[arg-type]

    def _lookup(self, name: str, *terms: Any, **options: Any) -> Any:
        if name.removeprefix("ansible.builtin.") != "vars":
            return look_up(self._templar, name, [_scalar(term) for term in terms], options)
        found = [self[term] if term in self or "default" not in options else options["default"] for term in terms]
        return found if options.get("wantlist") or len(found) != 1 else found[0]


@dataclass(frozen=True)
class Final:
    """A value that is never evaluated, whatever it holds: a node's text, or a loop's item."""

    value: Any
    made_from: tuple[str, ...] = ()


class _Defined(dict[str, Any]):
    """For a name that a template both reads and sets, which Jinja looks up when the template begins."""

    def __init__(self, variables: Variables) -> None:
        self._variables = variables

    def __contains__(self, name: Any) -> bool:
        return name in self._variables

    def __getitem__(self, name: str) -> Any:
        return self._variables[name]


def _again(error: Unevaluable, message: str) -> Unevaluable:
    return error


@contextmanager
def _failing() -> Iterator[None]:
    try:
        yield
    except Unevaluable:
        raise
    except jinja2.UndefinedError as error:
        if missing := _UNDEFINED.search(str(error)):
            raise Unevaluable(f"uses {missing[1]}, which is undefined", missing[1]) from None
        raise Unevaluable("uses a key or an attribute that is undefined", "") from None
    except Exception as error:  # a filter may raise anything
        plugin = _NO_PLUGIN.match(str(error))
        why = f"uses the {plugin[1]} {plugin[2]}, which is not installed" if plugin else "cannot be evaluated"
        raise Unevaluable(why) from None


def _scalar(value: Any) -> Any:
    """Without Ansible's subclasses. A vault is opened here."""
    if value is None or isinstance(value, bool | dict | list):
        return value
    if isinstance(value, int | float):
        return int(value) if isinstance(value, int) else float(value)
    with _failing():
        return "".join(str(value))
