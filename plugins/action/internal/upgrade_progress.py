# SPDX-License-Identifier: GPL-3.0-or-later
"""Learn, or note on a node, how far its upgrade has got."""

from __future__ import annotations

from ...plugin_utils._ansible.steps import upgrade, upgrade_node
from ...plugin_utils._ansible.task import Action, Json, Task
from ...plugin_utils._variables.parsers import one_of, text


class ActionModule(Action):
    _VALID_ARGS = frozenset(("phase", "state"))

    def perform(self, task: Task) -> Json:
        phase = task.arg("phase", text)
        if phase is None:
            upgrade.load_progress(task)
            return {}
        state = task.arg("state", one_of("begun", "settled", "done"), required=True)
        if state == "settled":
            return upgrade_node.wait_for_api(task, phase)
        upgrade_node.note_progress(task, phase, state)
        return {}
