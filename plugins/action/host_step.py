# SPDX-License-Identifier: GPL-3.0-or-later
"""Run one of the roles' steps for a single host."""

from __future__ import annotations

from ..plugin_utils._ansible import host_steps, rollback
from ..plugin_utils._ansible.task import Action, Json, Task
from ..plugin_utils._options import one_of

_STEPS = {
    "read": host_steps.read,
    "probe": host_steps.probe,
    "drain": host_steps.drain,
    "repair": host_steps.repair,
    "uncordon": host_steps.uncordon,
    "preview_rollback": rollback.preview,
}


class ActionModule(Action):
    _VALID_ARGS = frozenset(("step",))

    def perform(self, task: Task) -> Json:
        return _STEPS[task.arg("step", one_of(*_STEPS), required=True)](task)
