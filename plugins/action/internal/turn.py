# SPDX-License-Identifier: GPL-3.0-or-later
"""Begin or end a host's turn to be changed."""

from __future__ import annotations

from ...plugin_utils._ansible.steps import batches
from ...plugin_utils._ansible.task import Action, Json, Task
from ...plugin_utils._variables.parsers import one_of, text


class ActionModule(Action):
    _VALID_ARGS = frozenset(("phase", "state", "batch"))
    _requires_connection = False

    def perform(self, task: Task) -> Json:
        phase = task.arg("phase", text, required=True)
        state = task.arg("state", one_of("begun", "done", "failed"), required=True)
        if state == "begun":
            return batches.begin(task, phase, task.arg("batch", str, required=True))
        batches.end(task, phase, failed=state == "failed")
        return {}
