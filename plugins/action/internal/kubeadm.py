# SPDX-License-Identifier: GPL-3.0-or-later
"""Run kubeadm's step of an upgrade, and verify what it left."""

from __future__ import annotations

from ...plugin_utils._ansible.steps import upgrade_node
from ...plugin_utils._ansible.task import Action, Json, Task
from ...plugin_utils._variables.parsers import argv


class ActionModule(Action):
    _VALID_ARGS = frozenset(("arguments",))

    def perform(self, task: Task) -> Json:
        return upgrade_node.kubeadm(task, task.arg("arguments", argv, required=True))
