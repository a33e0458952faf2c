# SPDX-License-Identifier: GPL-3.0-or-later
"""Turn a host's `lockstep_*` variables into its Options, by the declarations in _model/options.py."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

from .._base import host_patterns
from .._base.errors import BadInput
from .._model.options import UNSAVED, Options, Waiver
from . import spelling
from .parsers import KINDS

PREFIX = "lockstep_"
_SET_BY_ROLES = ("report", "upgrade_phase", "reached_version", "next_version")


@dataclass(frozen=True)
class Variable:
    """A Declaration with its default, and with what it leaves out filled in."""

    default: object
    saved: bool
    kind: str
    description: str
    roles: tuple[str, ...] | None = None
    shown: bool = False
    fixed_when_read: bool = False
    this_run_only: bool = False

    def parse(self, value: Any) -> Any:
        return KINDS[self.kind].parse(value)


# By name, without the prefix.
VARIABLES = {
    **{
        field.name: Variable(getattr(Options(), field.name), saved=True, **field.metadata)
        for field in fields(Options)
        if field.metadata
    },
    **{name: Variable(default, saved=False, **declaration) for name, (default, declaration) in UNSAVED.items()},
}
NAMES = tuple(name for name, variable in VARIABLES.items() if variable.saved)


def refuse_misspelt(names: Iterable[str]) -> None:
    """Raise BadInput if one of a host's variables looks like a misspelling of one of ours.

    If `names` maps to the untemplated values, registered results and variables that ours refer to are let through.
    """
    known = list(VARIABLES)
    ours = {PREFIX + name for name in (*known, *_SET_BY_ROLES)}
    values = names if isinstance(names, Mapping) else {}
    _refuse_cut_arguments(values)
    for name in sorted(set(map(str, names)) - ours):
        meant = spelling.meant(name, known)
        if meant is None or (isinstance(values.get(name), Mapping) and "changed" in values[name]):
            continue
        if not any(re.search(rf"\b{re.escape(name)}\b", str(values.get(own))) for own in ours):
            raise BadInput(
                f"{name} is not a variable of lockstep.k8s; did you mean {PREFIX}{meant}? "
                "If it is a variable of your own, rename it."
            )


def _refuse_cut_arguments(variables: Mapping[str, Any]) -> None:
    """Ansible cuts `-e NAME="A B"` at the space, and makes variables of the rest."""
    lists = [PREFIX + name for name, variable in VARIABLES.items() if variable.kind == "arguments"]
    strings = [name for name in lists if isinstance(variables.get(name), str)]
    rests = [str(variables.get("_raw_params", "")), *map(str, variables)] if strings else []
    if rest := next((rest for rest in rests if rest.startswith("-")), None):
        raise BadInput(
            f"Ansible cut a value of -e at a space, so {' or '.join(strings)} lacks {rest.split()[0]}: "
            "write -e 'NAME=\"A B\"', or set it in the inventory."
        )


def parse_value(label: str, parser: Callable[[Any], Any], value: Any) -> Any:
    try:
        return parser(value)
    except ValueError as error:
        raise BadInput(f"{label} {error}") from None


def parse_options(values: Mapping[str, Any], host: str = "", groups: Collection[str] = ()) -> Options:
    """`values` is by name without the prefix. An empty value is unset, except where that would widen a run."""
    return overlay(Options(), values, host, groups)


def overlay(options: Options, values: Mapping[str, Any], host: str, groups: Collection[str]) -> Options:
    """Override the options with `values`, parsed for this host. A value counts even if it equals the default."""
    if values.get("root", "/") in (None, ""):
        raise BadInput(f"{PREFIX}root is empty: give a directory, or / for the live host")
    given = {name: value for name, value in values.items() if value is not None and (value != "" or name == "fix")}
    parsed = {name: parse_value(PREFIX + name, VARIABLES[name].parse, value) for name, value in given.items()}
    if "ignore" in parsed:
        parsed["ignore"] = [_for_host(waiver, host, groups) for waiver in parsed["ignore"]]
    return replace(options, **parsed)


def _for_host(waiver: Waiver, host: str, groups: Collection[str]) -> Waiver:
    """A saved report knows no groups, so a waiver for one of the host's groups gets the host's name."""
    if waiver.hosts is None or "all" in waiver.hosts:
        return replace(waiver, hosts=None)
    named = [pattern for pattern in waiver.hosts if pattern in groups]
    if not named or any(host_patterns.matches(host, pattern) for pattern in waiver.hosts):
        return waiver
    return replace(waiver, hosts=[host, *(pattern for pattern in waiver.hosts if pattern not in named)], groups=named)
