# SPDX-License-Identifier: GPL-3.0-or-later
"""Try the target's programs on a host."""

from __future__ import annotations

from ...plugin_utils._ansible.steps import rehearse
from ...plugin_utils._ansible.task import Action, Json, Task
from ...plugin_utils._variables.parsers import boolean


class ActionModule(Action):
    _VALID_ARGS = frozenset(("control_plane",))

    def perform(self, task: Task) -> Json:
        (rehearse.try_control_plane if task.arg("control_plane", boolean, False) else rehearse.try_node)(task)
        return {}
