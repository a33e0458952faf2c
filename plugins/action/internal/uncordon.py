# SPDX-License-Identifier: GPL-3.0-or-later
"""Wait until a Node is Ready, and lift the cordon of this collection."""

from __future__ import annotations

from ...plugin_utils._ansible.steps import drain
from ...plugin_utils._ansible.task import Action, Json, Task
from ...plugin_utils._variables.parsers import boolean, text


class ActionModule(Action):
    _VALID_ARGS = frozenset(("node", "kubeconfig", "kubelet_version", "restarted"))

    def perform(self, task: Task) -> Json:
        return drain.uncordon(
            task,
            {
                "node": task.arg("node", text, required=True),
                "kubeconfig": task.arg("kubeconfig", text, required=True),
                "version": task.arg("kubelet_version", text),
                "restarted": task.arg("restarted", boolean, False),
            },
        )
