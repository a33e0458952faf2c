# SPDX-License-Identifier: GPL-3.0-or-later
"""Pull images with a node's runtime."""

from __future__ import annotations

from ...plugin_utils._ansible.steps import upgrade_node
from ...plugin_utils._ansible.task import Action, Json, Task
from ...plugin_utils._variables.parsers import items


class ActionModule(Action):
    _VALID_ARGS = frozenset(("images",))

    def perform(self, task: Task) -> Json:
        return upgrade_node.pull_images(task, task.arg("images", items, required=True))
