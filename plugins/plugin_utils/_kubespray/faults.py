# SPDX-License-Identifier: GPL-3.0-or-later
"""Evaluate the conditions that the table of release faults puts on kubespray's variables."""

from __future__ import annotations

from typing import Any

from ansible.errors import AnsibleError

from .._data.faults import UNDECIDED, decide, names, prepare, table, within
from .._model.faults import Observation
from .scope import Scope

prepare()  # Ansible imports this before it forks, so the work is done once and not for each host.


def read_faults(scope: Scope, release: str | None) -> dict[str, Observation]:
    """By the id of each row that this release of kubespray has."""

    def value_of(name: str) -> Any:
        try:
            return scope.is_set if name == "is_set" else scope.strict(name)
        except (AnsibleError, RecursionError):
            return UNDECIDED

    found = {}
    for fault in table().faults:
        if fault.variables and within(release, *fault.releases["kubespray"]):
            holds = decide(fault.variables, value_of)
            # The last condition is the most particular one.
            used = (
                [name for condition in reversed(fault.variables) for name in names(condition)]
                if holds is not False
                else []
            )
            found[fault.id] = Observation(holds, scope.source(*used))
    return found
