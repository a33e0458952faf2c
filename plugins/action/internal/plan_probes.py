# SPDX-License-Identifier: GPL-3.0-or-later
"""Work out what each host must be able to fetch."""

from __future__ import annotations

from ...plugin_utils._ansible import collect
from ...plugin_utils._ansible.gather import gather
from ...plugin_utils._ansible.steps import verdict
from ...plugin_utils._ansible.task import Action, Json, Task


class ActionModule(Action):
    _requires_connection = False

    def perform(self, task: Task) -> Json:
        with verdict.reporting_bad_input(task):
            gathered = gather(task)
            return collect.plan_probes(task, () if gathered.from_reports else gathered.fleet.judged)
