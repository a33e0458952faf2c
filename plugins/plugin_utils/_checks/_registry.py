# SPDX-License-Identifier: GPL-3.0-or-later
"""The list of checks. A check registers itself; its docstring is its reference page."""

from __future__ import annotations

import importlib
import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypeVar

from .._fixes.diagnostic import Diagnostic, Skip

Verdicts = Iterable[Diagnostic | Skip]
Function = TypeVar("Function", bound=Callable[[Any], Verdicts])

_CHECKS: dict[str, Check] = {}


@dataclass(frozen=True)
class Check:
    id: str
    function: Callable[[Any], Verdicts]
    scope: Literal["host", "cluster", "any-host"]
    severity: str
    role: str | None

    def _paragraph(self, index: int) -> str:
        return " ".join(self.page.split("\n\n")[index].split())

    @property
    def page(self) -> str:
        return inspect.getdoc(self.function) or ""

    @property
    def what(self) -> str:
        return self._paragraph(0)

    @property
    def why(self) -> str:
        return self._paragraph(1)


def check(
    check_id: str, *, severity: str, scope: Literal["host", "cluster", "any-host"] = "host", role: str | None = None
) -> Callable[[Function], Function]:
    """Register a function that takes a Host, or with scope `cluster` a Cluster, and yields Diagnostics and Skips.

    Scope `host` sees the Kubernetes hosts that could be read, and `any-host` the others too. `severity` is for the
    reference page. `role` names the role that repairs the check. The docstring's first paragraph says what is wrong,
    the second why that matters (findings repeat it), a later one begins with `Fix:`, and one may begin with `Quiet:`.
    """

    def register(function: Function) -> Function:
        if check_id in _CHECKS:
            raise ValueError(f"the check id {check_id} is taken by {_CHECKS[check_id].function.__module__}")
        _CHECKS[check_id] = Check(check_id, function, scope, severity, role)
        return function

    return register


@cache
def all_checks() -> dict[str, Check]:
    for path in sorted(Path(__file__).parent.glob("[a-z]*.py")):
        importlib.import_module(f".{path.stem}", __package__)
    return dict(sorted(_CHECKS.items()))
