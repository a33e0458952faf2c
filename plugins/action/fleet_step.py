# SPDX-License-Identifier: GPL-3.0-or-later
"""Run one of the roles' steps that see the whole fleet."""

from __future__ import annotations

from collections.abc import Callable

from ..plugin_utils._ansible import fleet_steps, planning, rollback, upgrade_plan, verdict
from ..plugin_utils._ansible.task import Action, Json, Task
from ..plugin_utils._options import one_of, text

_STEPS: dict[str, Callable[[Task], Json]] = {
    "begin": fleet_steps.begin,
    "questions": fleet_steps.questions,
    "plan": planning.plan,
    "report": lambda task: verdict.conclude(task, role=task.arg("scope", text) or None),
    "plan_rollback": rollback.plan,
    "report_rollback": rollback.conclude,
    "plan_upgrade_repairs": upgrade_plan.plan_repairs,
    "report_for_upgrade": upgrade_plan.gate,
    "plan_upgrade": upgrade_plan.plan,
    "end_upgrade": upgrade_plan.conclude,
}


class ActionModule(Action):
    _VALID_ARGS = frozenset(("step", "scope"))
    _requires_connection = False

    def perform(self, task: Task) -> Json:
        with verdict.reporting_bad_input(task):
            return _STEPS[task.arg("step", one_of(*_STEPS), required=True)](task)
