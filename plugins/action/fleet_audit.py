# SPDX-License-Identifier: GPL-3.0-or-later
"""Judge the hosts that node_info read."""

from __future__ import annotations

from ..plugin_utils._ansible.gather import gather
from ..plugin_utils._ansible.steps import verdict
from ..plugin_utils._ansible.task import Action, Json, Task

_FOR_ALL_HOSTS = ("target_version", "image_repository", "pause_image", "fail_on", "ignore")


class ActionModule(Action):
    _VALID_ARGS = frozenset((*_FOR_ALL_HOSTS, "report_dir", "from_reports"))
    _requires_connection = False

    def perform(self, task: Task) -> Json:
        given = {name: task.args[name] for name in _FOR_ALL_HOSTS if name in task.args}
        with verdict.reporting_bad_input(task):
            # One task cannot ask every node's registries: that is the audit role's second round trip.
            result = verdict.conclude(task, gather(task, {**given, "probe_images": False, "probe_packages": False}))
        del result["nodes"], result["hosts_at_fault"]
        return {"failed": result.pop("fails"), **result}
