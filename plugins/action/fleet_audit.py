# SPDX-License-Identifier: GPL-3.0-or-later
"""Judge the hosts that node_info read."""

from __future__ import annotations

from dataclasses import replace

from ..plugin_utils._ansible import verdict
from ..plugin_utils._ansible.task import Action, Json, Task
from ..plugin_utils._options import parse_options

_FOR_ALL_HOSTS = ("target_version", "image_repository", "pause_image", "fail_on", "ignore")


class ActionModule(Action):
    _VALID_ARGS = frozenset((*_FOR_ALL_HOSTS, "report_dir", "from_reports"))
    _requires_connection = False

    def perform(self, task: Task) -> Json:
        with verdict.reporting_bad_input(task):
            given = parse_options({name: task.args[name] for name in _FOR_ALL_HOSTS if name in task.args})
            # One task cannot ask every node's registries: that is the audit role's second trip.
            result = verdict.conclude(task, replace(given, probe_images=False, probe_packages=False))
        del result["nodes"]
        return {"failed": result.pop("fails"), **result}
