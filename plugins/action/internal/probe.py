# SPDX-License-Identifier: GPL-3.0-or-later
"""Ask registries and package sources from a host."""

from __future__ import annotations

from ...plugin_utils._ansible import collect
from ...plugin_utils._ansible.task import Action, Json, Task


class ActionModule(Action):
    def perform(self, task: Task) -> Json:
        collect.probe_and_keep(task)
        return {}
