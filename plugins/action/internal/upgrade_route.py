# SPDX-License-Identifier: GPL-3.0-or-later
"""Store the route on a control-plane host, or learn whether the walk has stopped."""

from __future__ import annotations

from ...plugin_utils._ansible.steps import route
from ...plugin_utils._ansible.task import Action, Json, Task
from ...plugin_utils._variables.parsers import boolean


class ActionModule(Action):
    _VALID_ARGS = frozenset(("step_done",))

    def perform(self, task: Task) -> Json:
        step_done = task.arg("step_done", boolean)
        return {"stopped": route.has_stopped(task)} if step_done is None else route.store(task, step_done=step_done)
