# SPDX-License-Identifier: GPL-3.0-or-later
"""Note which of a node's pods are ready, or verify that they are ready again."""

from __future__ import annotations

from ...plugin_utils._ansible.steps import verify_pods
from ...plugin_utils._ansible.task import Action, Json, Task
from ...plugin_utils._variables.parsers import one_of, text


class ActionModule(Action):
    _VALID_ARGS = frozenset(("node", "kubeconfig", "after"))

    def perform(self, task: Task) -> Json:
        node, kubeconfig = task.arg("node", text, required=True), task.arg("kubeconfig", text, required=True)
        return verify_pods.run(task, node, kubeconfig, task.arg("after", one_of("control_plane", "kubelet")))
