# SPDX-License-Identifier: GPL-3.0-or-later
"""Prepare to fill a mirror, or fill it."""

from __future__ import annotations

from ...plugin_utils._ansible.steps import mirror
from ...plugin_utils._ansible.task import Action, Json, Task
from ...plugin_utils._variables.parsers import one_of


class ActionModule(Action):
    _VALID_ARGS = frozenset(("stage",))
    _requires_connection = False

    def perform(self, task: Task) -> Json:
        stages = {"prepare": mirror.prepare, "fill": mirror.fill}
        return stages[task.arg("stage", one_of(*stages), required=True)](task)
