# SPDX-License-Identifier: GPL-3.0-or-later
"""Read one host, and return it as interpreted."""

from __future__ import annotations

from ..plugin_utils._ansible import collect
from ..plugin_utils._ansible.task import Action, Json, Task
from ..plugin_utils._report.document import describe_node, describe_sources


class ActionModule(Action):
    _VALID_ARGS = frozenset(("root", "versions", "role", "kubeconfig", "kubeadm_config", "target_runtime_version"))

    def perform(self, task: Task) -> Json:
        node = collect.read_and_keep(task)
        return {"node": {**describe_node(node), **describe_sources(node)}}
