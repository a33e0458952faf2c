# SPDX-License-Identifier: GPL-3.0-or-later
"""Work out which of the target's programs each host is to try."""

from __future__ import annotations

from ...plugin_utils._ansible.steps import rehearse, verdict
from ...plugin_utils._ansible.task import Action, Json, Task


class ActionModule(Action):
    _requires_connection = False

    def perform(self, task: Task) -> Json:
        with verdict.reporting_bad_input(task):
            return rehearse.plan(task)
