# SPDX-License-Identifier: GPL-3.0-or-later
"""Find the last run in a host's journal, or what undoing a run would change."""

from __future__ import annotations

from ...plugin_utils._ansible.steps import rollback
from ...plugin_utils._ansible.task import Action, Json, Task
from ...plugin_utils._variables.parsers import items


class ActionModule(Action):
    _VALID_ARGS = frozenset(("undo",))

    def perform(self, task: Task) -> Json:
        if "undo" in task.args:
            rollback.preview(task, task.arg("undo", items))
        else:
            rollback.read_last_run(task)
        return {}
