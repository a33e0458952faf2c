# SPDX-License-Identifier: GPL-3.0-or-later
"""Compile Ansible's templates to code that forks can share, and that asks for a variable only when it is reached.

Ansible's own templar compiles a template each time that it evaluates it, which for kubespray's would cost each host
more than the rest of its audit. It would also run lookups that write files, and cannot say what a line was made from.
"""

from __future__ import annotations

import marshal
import re
from collections.abc import Iterator
from typing import Any, Literal

import jinja2
from jinja2 import nodes
from jinja2.visitor import NodeTransformer

from .filters import FILTERS, TESTS

Kind = Literal["value", "condition", "file"]
Compiled = dict[tuple[Kind, str], bytes]

VARIABLES = "_lockstep_variables"  # gives a variable by its name
OUTPUT = "_lockstep_output"  # is passed each value that a template writes, and the names that it was made from

_JINJAS_OWN = {"loop", "caller", "varargs", "kwargs", "self", "range", "dict", "namespace", "cycler", "joiner"}


class Undefined(jinja2.ChainableUndefined, jinja2.StrictUndefined):
    """As in Ansible, `a.b | default(c)` holds for an undefined `a`, and any other use fails."""

    __slots__ = ()
    __repr__ = jinja2.Undefined._fail_with_undefined_error


ENVIRONMENT = jinja2.Environment(trim_blocks=True, undefined=Undefined, optimized=False)
ENVIRONMENT.filters, ENVIRONMENT.tests = FILTERS, TESTS  # type: ignore[assignment]


def compile_template(kind: Kind, source: str) -> bytes:
    if kind == "condition":
        source = source if source.lstrip().startswith("{{") else f"{{{{ ({source}) }}}}"
    tree = ENVIRONMENT.parse(_with_literal_backslashes(source) if kind == "value" else source)
    stored = {name.name for name in tree.find_all(nodes.Name) if name.ctx != "load"}
    stored |= {macro.name for macro in tree.find_all(nodes.Macro)}
    tree = _AskWhenReached(stored | _JINJAS_OWN).visit(_NoteOutput().visit(tree))
    return marshal.dumps(ENVIRONMENT.compile(tree.set_environment(ENVIRONMENT)))


def load_template(code: bytes) -> jinja2.Template:
    return jinja2.Template.from_code(ENVIRONMENT, marshal.loads(code), ENVIRONMENT.globals)


def with_final_newlines(text: str, source: str) -> str:
    """Jinja drops the last line break, and Ansible puts it back."""
    wanted, present = (len(each) - len(each.rstrip("\n")) for each in (source, text))
    return text + "\n" * (wanted - present)


def words(value: Any) -> set[str]:
    """Every name that the templates in a value could use."""
    if isinstance(value, dict):
        return words(list(value.values()))
    if isinstance(value, list):
        return set().union(*map(words, value))
    return set(re.findall(r"\w+", value)) if isinstance(value, str) else set()


def strings(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)
    elif isinstance(value, str):
        yield value


def _with_literal_backslashes(source: str) -> str:
    """YAML has already read the escapes of a variable, so Ansible does not let `{{ }}` read them again."""
    if "\\" not in source:
        return source
    parts, inside = [], False
    for _, token, text in ENVIRONMENT.lex(source):
        inside = token == "variable_begin" or (inside and token != "variable_end")
        parts.append(text.replace("\\", "\\\\") if inside and token == "string" else text)
    return "".join(parts)


class _NoteOutput(NodeTransformer):
    def __init__(self) -> None:
        self._made_from: dict[str, tuple[str, ...]] = {}  # for the names that the template itself sets

    def _names(self, node: nodes.Node) -> tuple[str, ...]:
        found = (each.name for each in (node, *node.find_all(nodes.Name)) if isinstance(each, nodes.Name))
        return tuple(dict.fromkeys(name for one in found for name in self._made_from.get(one, (one,))))

    def generic_visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> nodes.Node:
        if isinstance(node, nodes.For | nodes.Assign | nodes.AssignBlock):
            names = self._names(node.iter if isinstance(node, nodes.For) else node)
            targets = (node.target, *node.target.find_all(nodes.Name))
            self._made_from.update({each.name: names for each in targets if isinstance(each, nodes.Name)})
        if isinstance(node, nodes.Output):
            node.nodes = [each if isinstance(each, nodes.TemplateData) else self._noted(each) for each in node.nodes]
            return node
        return super().generic_visit(node, *args, **kwargs)

    def _noted(self, value: nodes.Expr) -> nodes.Expr:
        call = nodes.Call(nodes.Name(OUTPUT, "load"), [value, nodes.Const(self._names(value))], [], None, None)
        call.set_lineno(value.lineno)
        return call


class _AskWhenReached(NodeTransformer):
    """Jinja would evaluate every variable that a template names, even in a branch that is not taken."""

    def __init__(self, own: set[str]) -> None:
        self._own = own | {OUTPUT}

    def generic_visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> nodes.Node:
        if isinstance(node, nodes.Name) and node.name not in self._own:
            return nodes.Getitem(nodes.Name(VARIABLES, "load"), nodes.Const(node.name), "load").set_lineno(node.lineno)
        return super().generic_visit(node, *args, **kwargs)
