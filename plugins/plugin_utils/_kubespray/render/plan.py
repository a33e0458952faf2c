# SPDX-License-Identifier: GPL-3.0-or-later
"""Find, in a checkout's own tasks, the files that it writes and the facts that they depend on. Done once for a run."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import jinja2

from ..._ansible_core.store import Store, once
from ..._data import kubespray as releases
from ..checkout import DEFAULTS_ROLES, Checkout
from ..defaults import CONTROL_PLANE_ROLE, KUBELET_ROLE, RUNTIME_ROLES, Defaults, load, read_defaults, role_defaults
from ..document import read_text
from . import jinja

ADDRESS_ROLES = (*DEFAULTS_ROLES, "network_facts")
PREINSTALL_ROLE = "kubernetes/preinstall"
OUTLINE = "outline"

# Of each role's files, those that are judged, by the source or destination as its task spells it.
_JUDGED = {
    KUBELET_ROLE: re.compile(r"/kubelet[\w.-]*$"),
    CONTROL_PLANE_ROLE: re.compile(r"/kubeadm-config\.yaml$"),
    **dict.fromkeys(
        (role for roles in RUNTIME_ROLES.values() for role in roles),
        re.compile(r"^(?!.*(?:\.repo|/sub[ug]id|(?:mounts|http-proxy|docker-dns|cleanup)\.conf)$)"),
    ),
}
_ACTIONS = ("template", "copy", "set_fact", "include_vars")
_LOOPS = ("loop", "with_items", "with_dict", "with_first_found")
_MAX_DEPTH = 8


@dataclass(frozen=True)
class Step:
    action: str
    args: dict[str, Any]
    when: tuple[Any, ...] = ()
    variables: dict[str, Any] = field(default_factory=dict)
    loop: tuple[str, Any] | None = None  # the keyword, and its value
    item: str = "item"


@dataclass
class Plan:
    roles: Path | None = None  # None: there is no checkout, and the steps are those of our outline
    steps: dict[str, list[Step]] = field(default_factory=dict)  # by role
    vars_files: dict[tuple[str, str], dict[str, Any]] = field(default_factory=dict)  # by role and file name
    preinstall: dict[str, Any] = field(default_factory=dict)  # that role's defaults, which later plays do not see
    registered: set[str] = field(default_factory=set)  # results of commands, which only the real run has
    code: jinja.Compiled = field(default_factory=dict)


def read_plan(checkout: Checkout | None) -> Plan:
    with Store("kubespray").exclusive():  # or each of the first forks would do the work
        if checkout is None:
            return once("plan", _outline)
        defaults = read_defaults(checkout)
        return once(f"plan {checkout.directory}", lambda: _read(checkout.directory / "roles", defaults))


def _outline() -> Plan:
    files = releases.outline()
    steps = [Step("outline", {"dest": path, "text": each["text"]}, (each["when"],)) for path, each in files.items()]
    code: jinja.Compiled = {}
    for each in files.values():
        code["file", each["text"]] = jinja.compile_template("file", each["text"])
        code["condition", each["when"]] = jinja.compile_template("condition", each["when"])
    return Plan(steps={OUTLINE: steps}, code=code)


def _read(roles: Path, defaults: Defaults) -> Plan:
    plan = Plan(roles)
    needed: set[str] = {"kube_version_min_required", "main_ip", "main_ips", "main_access_ip", "etcd_deployment_type"}
    for role in (*ADDRESS_ROLES, PREINSTALL_ROLE, *_JUDGED):
        main = next((roles / role / "tasks").glob("main.y*ml"), None)
        steps = list(_steps(load(main, list), main.parent, Step("", {}), plan.registered, 0)) if main else []
        steps = [step for step in steps if step.action in ("set_fact", "include_vars") or _is_judged(role, step)]
        while role in _JUDGED and steps and not _is_judged(role, steps[-1]):
            steps.pop()
        plan.steps[role] = steps
        for step in (step for step in steps if _is_judged(role, step)):
            needed |= _words(step) | _template_words(roles / role / "templates", step)
        if any(step.action == "include_vars" for step in steps) and role in _JUDGED:
            plan.vars_files |= {(role, path.name): load(path, dict) for path in (roles / role).glob("vars/*.y*ml")}
    preinstall = role_defaults(roles / PREINSTALL_ROLE)
    definitions = [preinstall, defaults.below, defaults.of_nodes, defaults.above, *plan.vars_files.values()]
    needed = _closure(needed, definitions, [step for steps in plan.steps.values() for step in steps])
    plan.preinstall = _only(needed, preinstall)
    plan.vars_files = {key: _only(needed, variables) for key, variables in plan.vars_files.items()}
    for role, steps in plan.steps.items():
        steps = [replace(step, args=_only(needed, step.args)) if step.action == "set_fact" else step for step in steps]
        plan.steps[role] = [step for step in steps if step.args and (step.action != "include_vars" or role in _JUDGED)]
    _compile(plan, [_only(needed, variables) for variables in definitions])
    return plan


def _steps(tasks: list[Any], directory: Path, outer: Step, registered: set[str], depth: int) -> Iterator[Step]:
    for written in (task for task in tasks if isinstance(task, dict)):
        task = {str(key).removeprefix("ansible.builtin."): value for key, value in written.items()}
        when = task.get("when", [])
        here = replace(
            outer,
            when=(*outer.when, *(when if isinstance(when, list) else [when])),
            variables={**outer.variables, **(task.get("vars") or {})},
        )
        if "register" in task:
            registered.add(str(task["register"]))
        loop = next(((keyword, task[keyword]) for keyword in _LOOPS if keyword in task), None)
        included = task.get("import_tasks") or task.get("include_tasks")
        action = next((name for name in _ACTIONS if name in task), None)
        if "block" in task:
            yield from _steps(task["block"], directory, here, registered, depth)
        elif isinstance(included, str) and not loop and ".." not in included and depth < _MAX_DEPTH:
            yield from _steps(load(directory / included, list), directory, here, registered, depth + 1)
        elif action and "delegate_to" not in task:
            args = task[action] if isinstance(task[action], dict) else {"file": task[action]}
            item = (task.get("loop_control") or {}).get("loop_var", "item")
            yield replace(here, action=action, args=args, loop=loop, item=item)


def _is_judged(role: str, step: Step) -> bool:
    writes = step.action == "template" or (step.action == "copy" and "content" in step.args)
    return writes and role in _JUDGED and bool(_JUDGED[role].search(str(step.args.get("dest"))))


def _words(step: Step) -> set[str]:
    return jinja.words([step.args, list(step.when), step.variables, step.loop and step.loop[1]])


def _template_words(directory: Path, step: Step) -> set[str]:
    """Of each template that the task's `src` could name."""
    pattern = re.sub(r"\{\{.*?\}\}", "*", str(step.args.get("src", "")), flags=re.S)
    found = directory.glob(re.sub(r"\*+", "*", pattern)) if pattern and not pattern.startswith("/") else ()
    return jinja.words([read_text(path) for path in found])


def _closure(names: set[str], definitions: list[dict[str, Any]], steps: list[Step]) -> set[str]:
    """These names, and all that their definitions use."""
    found: set[str] = set()
    while new := names - found:
        found |= new
        values = [variables[name] for variables in definitions for name in new & variables.keys()]
        names = jinja.words([text for text in jinja.strings(values) if "{" in text])
        names = names.union(*(_words(step) for step in steps if step.action == "set_fact" and new & step.args.keys()))
    return found


def _only(names: set[str], variables: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in variables.items() if name in names and name != "cacheable"}


def _compile(plan: Plan, definitions: list[dict[str, Any]]) -> None:
    steps = [step for steps in plan.steps.values() for step in steps]
    values = [definitions, [[step.args, step.variables, step.loop and step.loop[1]] for step in steps]]
    sources: set[tuple[jinja.Kind, str]] = {("value", "".join(text)) for text in jinja.strings(values) if "{" in text}
    sources |= {("condition", "".join(text)) for step in steps for text in jinja.strings(list(step.when))}
    for kind, source in sources:
        with contextlib.suppress(jinja2.TemplateError):  # it is reported for a host that reaches it
            plan.code[kind, source] = jinja.compile_template(kind, source)
