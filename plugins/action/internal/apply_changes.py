# SPDX-License-Identifier: GPL-3.0-or-later
"""Make a host's planned changes, as one transaction."""

from __future__ import annotations

from ...plugin_utils._ansible.steps import repairs
from ...plugin_utils._ansible.task import Action, Json, Task
from ...plugin_utils._variables.parsers import boolean


class ActionModule(Action):
    _VALID_ARGS = frozenset(("download_only",))

    def perform(self, task: Task) -> Json:
        return repairs.prepare(task) if task.arg("download_only", boolean, False) else repairs.apply(task)
