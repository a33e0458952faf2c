# SPDX-License-Identifier: GPL-3.0-or-later
"""Read a host, and keep what was learned for the tasks that see the whole fleet."""

from __future__ import annotations

import contextlib

from ansible.errors import AnsibleConnectionFailure

from ...module_utils._common._process import NodeError
from ...plugin_utils._ansible import collect, record
from ...plugin_utils._ansible.gather import is_placeholder
from ...plugin_utils._ansible.steps import rehearse, repairs
from ...plugin_utils._ansible.task import Action, Json, Task
from ...plugin_utils._base.errors import BadInput, present


class ActionModule(Action):
    def perform(self, task: Task) -> Json:
        """It never fails: a host that has failed takes no part in later tasks, and the report must still be written."""
        if is_placeholder(task):
            return {}
        try:
            if task.options.from_reports:
                task.store.put(collect.SNAPSHOT, collect.HostSnapshot(options=task.options), task.host)
                return {}
            if task.options.rehearse:
                task.store.put(rehearse.ASKED, True)
            if present(record.current(task)).playbook != "audit":
                # A mistake in what is used much later must stop the run before any change.
                task.setting("drain_options")
                task.setting("drain_timeout")
                task.setting("etcd_snapshot_keep")
                repairs.keep_credentials(task)
            with contextlib.suppress(NodeError, AnsibleConnectionFailure):
                collect.read_and_keep(task)
        except BadInput as error:
            task.store.put(collect.SNAPSHOT, collect.HostSnapshot(bad_input=str(error)), task.host)
        return {}
