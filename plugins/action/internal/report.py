# SPDX-License-Identifier: GPL-3.0-or-later
"""Judge the fleet, and show and write the report."""

from __future__ import annotations

from ...plugin_utils._ansible import record
from ...plugin_utils._ansible.gather import gather
from ...plugin_utils._ansible.steps import rollback, verdict
from ...plugin_utils._ansible.task import Action, Json, Task
from ...plugin_utils._base.errors import present
from ...plugin_utils._variables.parsers import boolean, text


class ActionModule(Action):
    _VALID_ARGS = frozenset(("scope", "gate"))
    _requires_connection = False

    def perform(self, task: Task) -> Json:
        with verdict.reporting_bad_input(task):
            if present(record.current(task)).playbook == "rollback":
                return rollback.conclude(task)
            result = verdict.conclude(
                task, gather(task), task.arg("scope", text) or None, gate=task.arg("gate", boolean, False)
            )
        # What `set_stats` would return. AWX hands it to the next job of a workflow.
        stats = {"lockstep_verdict": result["verdict"], "lockstep_counts": result["counts"]}
        return {**result, "ansible_stats": {"data": stats, "per_host": False, "aggregate": False}}
