# SPDX-License-Identifier: GPL-3.0-or-later
"""Follow the plan for one host: set the facts that kubespray's tasks set, and render the files that they write."""

from __future__ import annotations

import json
import posixpath
import re
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import jinja2

from ..._ansible_core.private import variables_of
from ..._ansible_core.store import once
from ..defaults import CONTROL_PLANE_ROLE, KUBELET_ROLE, RUNTIME_ROLES
from ..document import read_text
from ..scope import Scope
from . import facts, jinja
from .lookups import PLACEHOLDER
from .plan import ADDRESS_ROLES, OUTLINE, PREINSTALL_ROLE, Plan, Step
from .variables import Final, Text, Unevaluable, Variables

_CREDENTIAL = re.compile(r"auth|passw|secret|token|key|username|bearer|basic|://[^/\s]*@", re.I)


@dataclass
class Rendering:
    """It holds secrets, so only what is read from it goes into the model."""

    files: dict[str, Text] = field(default_factory=dict)  # by path on the node
    failures: list[tuple[str, Unevaluable]] = field(default_factory=list)  # with the file's name


def set_facts(scope: Scope, plan: Plan) -> None:
    """Set the facts that kubespray's first plays set, such as the addresses of this host and of the others."""
    variables = scope.evaluator
    _Peers(scope, plan).install(variables)
    for role in ADDRESS_ROLES:
        _follow(plan, role, variables, Rendering())
    with variables.with_task_variables({name: each for name, each in plan.preinstall.items() if name not in variables}):
        _follow(plan, PREINSTALL_ROLE, variables, Rendering())


def render(scope: Scope, plan: Plan, control_plane: bool) -> Rendering:
    rendering, variables = Rendering(), scope.evaluator
    if plan.roles is None:
        _follow(plan, OUTLINE, variables, rendering)
        return rendering
    runtime = RUNTIME_ROLES.get(scope.text("container_manager") or "", ())
    if scope.value("deploy_container_engine") is False:
        runtime = ()
    for role in (*runtime, KUBELET_ROLE, *([CONTROL_PLANE_ROLE] if control_plane else ())):
        if not plan.steps[role]:
            rendering.failures.append((f"the files of the role {role}", Unevaluable("has no task that writes them")))
        _follow(plan, role, variables, rendering)
    return rendering


def _follow(plan: Plan, role: str, variables: Variables, rendering: Rendering) -> None:
    for step in plan.steps.get(role, ()):
        try:
            with variables.with_task_variables(step.variables):
                for item in _items(plan, role, step, variables):
                    with variables.with_task_variables(item):
                        if all(map(variables.holds, step.when)):
                            _do(plan, role, step, variables, rendering)
        except Unevaluable as error:
            if "dest" in step.args:
                rendering.failures.append((_name_of(step), error))
            elif step.action == "set_fact" and error.undefined not in plan.registered:
                variables.fail_facts(list(step.args), error)


def _items(plan: Plan, role: str, step: Step, variables: Variables) -> list[dict[str, Any]]:
    if step.loop is None:
        return [{}]
    keyword, written = step.loop
    try:
        items = variables.evaluate(written)
    except Unevaluable:
        if all(map(variables.holds, (each for each in step.when if step.item not in jinja.words(each)))):
            raise
        return []
    if keyword == "with_first_found":
        items = [name for name in jinja.strings(items) if (role, name) in plan.vars_files][:1]
    elif keyword == "with_dict" and isinstance(items, dict):
        items = [{"key": key, "value": value} for key, value in items.items()]
    if not isinstance(items, list):
        raise Unevaluable("loops over something that is not a list", within=tuple(sorted(jinja.words(written))))
    return [{step.item: Final(item, tuple(sorted(jinja.words(written))))} for item in items]


def _do(plan: Plan, role: str, step: Step, variables: Variables, rendering: Rendering) -> None:
    if step.action == "set_fact":
        variables.set_facts(step.args)
    elif step.action == "include_vars":
        variables.include(plan.vars_files.get((role, variables.evaluate(step.args.get("file"))), {}))
    else:
        text = _text(plan, role, step, variables)
        for number, line in enumerate(text.content.split("\n"), 1) if PLACEHOLDER in text.content else ():
            if PLACEHOLDER in line and not _CREDENTIAL.search(line):
                why = "uses a lookup that an audit does not run, as it may have side effects"
                raise Unevaluable(why, within=tuple(text.made_from.get(number, ())))
        rendering.files[posixpath.normpath(str(variables.evaluate(step.args["dest"])))] = text


def _text(plan: Plan, role: str, step: Step, variables: Variables) -> Text:
    if step.action == "copy":
        content = variables.evaluate(step.args["content"])
        return Text(content if isinstance(content, str) else json.dumps(content), {})
    if plan.roles is None:
        return variables.render(step.args["text"], plan.code["file", step.args["text"]])
    path = plan.roles / role / "templates" / str(variables.evaluate(step.args.get("src")))
    compiled = once(f"template {path}", lambda: _compiled(read_text(path)))
    if isinstance(compiled, str):
        raise Unevaluable(f"{path} {compiled}")
    return variables.render(*compiled)


def _compiled(source: str | None) -> tuple[str, bytes] | str:
    """The source and its code, or why there is none."""
    try:
        return "cannot be read" if source is None else (source, jinja.compile_template("file", source))
    except jinja2.TemplateSyntaxError as error:
        return f"has an error, or a filter that is not installed, on line {error.lineno}"


def _name_of(step: Step) -> str:
    name = posixpath.basename(step.args["dest"])
    return name if "{" not in name else "a file of the container runtime"


class _ByName(Mapping[str, Any]):
    """A mapping whose values are worked out when they are asked for."""

    def __init__(self, names: Callable[[], Mapping[str, Any]], value: Callable[[str], Any]) -> None:
        self._names, self._value = names, value

    def __getitem__(self, name: str) -> Any:
        if name not in self:
            raise KeyError(name)
        return self._value(name)

    def __contains__(self, name: object) -> bool:
        return name in self._names()

    def __iter__(self) -> Iterator[str]:
        return iter(self._names())

    def __len__(self) -> int:
        return len(self._names())

    def __repr__(self) -> str:
        return "{...}"


class _Peers:
    """`hostvars`, with the addresses that kubespray's first plays give each host. It has no role defaults."""

    def __init__(self, scope: Scope, plan: Plan) -> None:
        self._scope, self._plan = scope, plan
        self._hostvars = scope.task_variables.get("hostvars") or {}
        self._of = cache(self._read)

    def install(self, variables: Variables) -> None:
        variables.facts["hostvars"] = _ByName(lambda: self._hostvars, self._of)
        if "fallback_ips" not in variables:  # older releases build this from every host's facts
            variables.facts["fallback_ips"] = _ByName(
                lambda: self._hostvars, lambda name: self._of(name)["ansible_default_ipv4"].get("address", "127.0.0.1")
            )

    def _read(self, name: str) -> Mapping[str, Any]:
        scope = self._scope
        if name == scope.task_variables.get("inventory_hostname"):
            visible = ChainMap(scope.evaluator.facts, scope.task_variables, scope.facts)  # type: ignore[arg-type]
            return _ByName(lambda: visible, scope.evaluator.__getitem__)
        own = variables_of(self._hostvars, name)
        given = {**facts.of_any_host(name, own), **own}
        variables = scope.evaluator_of(given)
        self.install(variables)
        for address in ("ip", "access_ip", "ip6", "access_ip6"):
            if address in given and isinstance(variables[address], jinja2.Undefined):
                variables.set_facts({address: variables["ansible_default_ipv4"].get("address")})  # from its own facts
        visible = ChainMap(variables.facts, given)
        for role in ADDRESS_ROLES:
            _follow(self._plan, role, variables, Rendering())
        return _ByName(lambda: visible, variables.__getitem__)
