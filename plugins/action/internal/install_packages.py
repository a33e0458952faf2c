# SPDX-License-Identifier: GPL-3.0-or-later
"""Install and hold Kubernetes packages, as one transaction."""

from __future__ import annotations

from ...plugin_utils._ansible.steps import upgrade_node
from ...plugin_utils._ansible.task import Action, Json, Task
from ...plugin_utils._base.version import known
from ...plugin_utils._variables.parsers import boolean, items


class ActionModule(Action):
    _VALID_ARGS = frozenset(("names", "version", "download_only"))

    def perform(self, task: Task) -> Json:
        return upgrade_node.install_packages(
            task,
            task.arg("names", items, required=True),
            task.arg("version", known, required=True),
            download_only=task.arg("download_only", boolean, False),
        )
