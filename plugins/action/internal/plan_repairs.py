# SPDX-License-Identifier: GPL-3.0-or-later
"""Plan the repairs of every host."""

from __future__ import annotations

from ...plugin_utils._ansible.gather import gather_for_change
from ...plugin_utils._ansible.steps import repairs, upgrade, verdict
from ...plugin_utils._ansible.task import Action, Json, Task
from ...plugin_utils._variables.parsers import boolean, text


class ActionModule(Action):
    _VALID_ARGS = frozenset(("scope", "for_upgrade", "repair", "final"))
    _requires_connection = False

    def perform(self, task: Task) -> Json:
        role, for_upgrade = task.arg("scope", text) or None, task.arg("for_upgrade", boolean, False)
        with verdict.reporting_bad_input(task):
            gathered = gather_for_change(task, {"drain": True} if for_upgrade else None)
            if for_upgrade:
                upgrade.require_upgradable(task, gathered.fleet)
            if not task.arg("repair", boolean, True):
                return repairs.plan_nothing(task, gathered.fleet)
            final = task.arg("final", boolean, False)
            return repairs.plan(task, gathered, role, for_upgrade=for_upgrade, final=final)
