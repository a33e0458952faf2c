# SPDX-License-Identifier: GPL-3.0-or-later
"""Run one of the roles' steps that see the whole fleet."""

from __future__ import annotations

from ..plugin_utils._ansible import fleet_steps, rollback, verdict
from ..plugin_utils._ansible.task import Action, Json, Task
from ..plugin_utils._options import one_of, text

_STEPS = {
    "begin": fleet_steps.begin,
    "questions": fleet_steps.questions,
    "plan": fleet_steps.plan,
    "report": lambda task: verdict.conclude(task, role=task.arg("scope", text) or None),
    "plan_rollback": rollback.plan,
    "report_rollback": rollback.conclude,
}


class ActionModule(Action):
    _VALID_ARGS = frozenset(("step", "scope"))
    _requires_connection = False

    def perform(self, task: Task) -> Json:
        return _STEPS[task.arg("step", one_of(*_STEPS), required=True)](task)
