# SPDX-License-Identifier: GPL-3.0-or-later
"""Choose the run to undo, or plan how to undo it."""

from __future__ import annotations

from ...plugin_utils._ansible.steps import rollback, verdict
from ...plugin_utils._ansible.task import Action, Json, Task
from ...plugin_utils._variables.parsers import items


class ActionModule(Action):
    _VALID_ARGS = frozenset(("undo",))
    _requires_connection = False

    def perform(self, task: Task) -> Json:
        with verdict.reporting_bad_input(task):
            if "undo" in task.args:
                return rollback.plan(task, task.arg("undo", items))
            return {"runs": rollback.last_run(task)}
