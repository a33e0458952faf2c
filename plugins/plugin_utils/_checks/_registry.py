# SPDX-License-Identifier: GPL-3.0-or-later
"""How a check is declared, and the list of all checks.

Everything that other layers know about a check comes from its `@check(...)` and its docstring.
"""

from __future__ import annotations

import importlib
import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal

from .._fixes.diagnostic import Diagnostic, Severity, Skip
from .._model.fleet import Cluster, Host
from ._kubespray import WithKubespray
from ._needs import Need

Verdicts = Iterable[Diagnostic | Skip]
Scope = Literal["host", "any-host", "cluster"]
Role = Literal["pause_image", "image_repository", "kubelet_version", "kubelet_config"]

_CHECKS: dict[str, Check] = {}


@dataclass(frozen=True)
class Repair:
    """Declares that `reconcile` carries out the fixes of a check."""

    order: int = 50  # a host's repairs are planned from the lowest to the highest
    opt_in: bool = False  # it is made only when lockstep_fix names the check
    always: bool = False  # it is made whichever role runs, and whatever lockstep_fix names


@dataclass(frozen=True)
class Check:
    id: str
    function: Callable[[Any], Verdicts]
    severities: tuple[Severity, ...]
    scope: Scope
    needs: tuple[Need, ...]
    partly_needs: tuple[Need, ...]
    repair: Repair | None
    role: Role | None
    every_role: bool
    kubespray: WithKubespray | None
    later_steps: bool

    def __reduce__(self) -> tuple[Callable[[str], Check], tuple[str]]:
        """A check goes from fork to fork by its id."""
        return _declared, (self.id,)

    def run(self, subject: Host | Cluster) -> list[Diagnostic | Skip]:
        if isinstance(subject, Host) and any(need.is_missing(subject) for need in self.needs):
            return []
        return list(self.function(subject))

    def counts_for(self, role: str | None) -> bool:
        """Whether a finding can fail a run of this role. None stands for a run that is not limited to one role."""
        return not role or role == self.role or self.every_role

    @property
    def page(self) -> str:
        return inspect.getdoc(self.function) or ""

    @property
    def what(self) -> str:
        return self._paragraph(0)

    @property
    def why(self) -> str:
        return self._paragraph(1)

    def _paragraph(self, index: int) -> str:
        return " ".join(self.page.split("\n\n")[index].split())


def check(
    check_id: str,
    *,
    severities: tuple[Severity, ...],
    scope: Scope = "host",
    needs: tuple[Need, ...] = (),
    partly_needs: tuple[Need, ...] = (),
    repair: Repair | None = None,
    role: Role | None = None,
    every_role: bool = False,
    kubespray: WithKubespray | None = None,
    later_steps: bool = False,
) -> Callable[[Callable[[Any], Verdicts]], Check]:
    """Declare a check: a function that yields Diagnostics and Skips.

    severities: every severity that the function can yield.
    scope: with `host` the function gets each Kubernetes host that could be read, with `any-host` the other hosts too,
        and with `cluster` each Cluster.
    needs: the check does not run on a host that lacks one of these. The report names the check that hides it.
    partly_needs: the same is reported, but the function still runs and judges what it can.
    repair: given if any of the Diagnostics has a fix.
    role: the role that, when it is used alone, repairs these findings and fails on them.
    every_role: the findings fail every role.
    kubespray: the inventory variables behind the fault, and when a run of kubespray corrects it.
    later_steps: it is also run for each later step of a route, on today's hosts with that step as their target.
        So it must not judge what an earlier step changes, such as versions.

    The docstring is the check's reference page. Its first paragraph says what is wrong, and the second why that
    matters (findings repeat it). A later one begins with `Fix:`, and one may begin with `Quiet:`.
    """

    def register(function: Callable[[Any], Verdicts]) -> Check:
        if check_id in _CHECKS:
            raise ValueError(f"the check id {check_id} is taken by {_CHECKS[check_id].function.__module__}")
        declared = Check(
            check_id, function, severities, scope, needs, partly_needs, repair, role, every_role, kubespray, later_steps
        )
        _CHECKS[check_id] = declared
        return declared

    return register


@cache
def all_checks() -> dict[str, Check]:
    for path in sorted(Path(__file__).parent.glob("[a-z]*.py")):
        importlib.import_module(f".{path.stem}", __package__)
    return dict(sorted(_CHECKS.items()))


def _declared(check_id: str) -> Check:
    return all_checks()[check_id]
