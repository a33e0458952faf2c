# SPDX-License-Identifier: GPL-3.0-or-later
"""The table of faults of particular releases, faults.yml, and its conditions. docs/release-faults.md explains a row."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

import yaml
from jinja2 import StrictUndefined, UndefinedError, nodes
from jinja2.sandbox import ImmutableSandboxedEnvironment
from packaging.specifiers import SpecifierSet

from .._base import version as _version
from .._base.text import SafeLoader
from .._base.version import Version
from .load import TABLES

HELPERS = ("runc", "crun", "crictl")
UNDECIDED = StrictUndefined()  # a condition that uses this value has no answer


@dataclass(frozen=True)
class Fault:
    id: str
    releases: dict[str, list[str]]  # by program; each must be in one of its ranges
    severity: Literal["blocker", "warning"]
    summary: str
    remedy: str
    source: str
    when: Sequence[str] = ()  # on the host's facts
    variables: Sequence[str] = ()  # on kubespray's variables
    check: str | None = None  # the check that reports it, if not the one for this table


@dataclass(frozen=True)
class FileQuestion:
    path: str  # may end in /*, and may begin with {kubelet_root} or {manifests}
    pattern: str = ""  # a regular expression that its text holds
    document: Sequence[str] = ()  # conditions on its YAML or JSON


@dataclass(frozen=True)
class Table:
    faults: list[Fault]
    files: dict[str, FileQuestion]


@cache
def table() -> Table:
    data = yaml.load((TABLES / "faults.yml").read_bytes(), SafeLoader)
    files = {name: FileQuestion(**question) for name, question in data["files"].items()}
    return Table([Fault(key, **row) for key, row in data["faults"].items()], files)


def within(version: Version | str | None, *ranges: str) -> bool:
    """Whether a release is in one of these ranges, such as `>=2.28,<2.29`. A pre-release counts as its release."""
    parsed = version if isinstance(version, Version | None) else _version.parse(str(version))
    return parsed is not None and any(_in_range(f"{parsed.short}.{parsed.patch}", each) for each in ranges)


def decide(conditions: Sequence[str], value_of: Callable[[str], Any]) -> bool | None:
    """Whether all hold. None if none is false, but one needs a value that is UNDECIDED or has the wrong shape."""
    verdict: bool | None = True
    for condition in conditions:
        try:
            if not _compiled(condition)({name: value_of(name) for name in names(condition)}):
                return False
        except (UndefinedError, TypeError, ValueError):
            verdict = None
    return verdict


def prepare() -> None:
    """Compile each row's first condition on variables, which settles it for most hosts."""
    for fault in table().faults:
        decide(fault.variables[:1], lambda _: UNDECIDED)


@cache
def names(condition: str) -> list[str]:
    """The names that a condition uses, in its own order."""
    return list(dict.fromkeys(name.name for name in _JINJA.parse(f"{{{{ {condition} }}}}").find_all(nodes.Name)))


@cache
def _compiled(condition: str) -> Callable[[Mapping[str, Any]], Any]:
    return _JINJA.compile_expression(condition, undefined_to_none=False)


@cache
def _in_range(release: str, specifiers: str) -> bool:
    return release in SpecifierSet(specifiers)


_JINJA = ImmutableSandboxedEnvironment(undefined=StrictUndefined)
_JINJA.filters["bool"] = lambda value: str(value).lower() in ("true", "yes", "on", "1")
_JINJA.tests["within"] = within
