# SPDX-License-Identifier: GPL-3.0-or-later
"""Cordon and drain a Node."""

from __future__ import annotations

from ...plugin_utils._ansible.steps import drain
from ...plugin_utils._ansible.task import Action, Json, Task
from ...plugin_utils._variables.options import VARIABLES
from ...plugin_utils._variables.parsers import argv, count, text


class ActionModule(Action):
    _VALID_ARGS = frozenset(("node", "kubeconfig", "options", "timeout"))

    def perform(self, task: Task) -> Json:
        return drain.drain(
            task,
            {
                "node": task.arg("node", text, required=True),
                "kubeconfig": task.arg("kubeconfig", text, required=True),
                "options": task.arg("options", argv, []),
                "timeout": task.arg("timeout", count, VARIABLES["drain_timeout"].default),
            },
        )
