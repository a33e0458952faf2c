# SPDX-License-Identifier: GPL-3.0-or-later
"""Begin a run, and name the groups that kubespray would put each host in."""

from __future__ import annotations

import gc
from collections import ChainMap
from typing import get_args

from ...plugin_utils._ansible import record
from ...plugin_utils._ansible.gather import groups_by_host, play_hosts, require_whole_fleet
from ...plugin_utils._ansible.steps import verdict
from ...plugin_utils._ansible.task import Action, Json, Task, plain
from ...plugin_utils._checks._registry import all_checks
from ...plugin_utils._kubespray.groups import any_to_join, groups_to_join
from ...plugin_utils._variables.parsers import one_of

# Ansible imports this file in its main process. Each fork would load the checks again, and its garbage collector
# would walk, and so copy, all that it has inherited.
all_checks()
gc.freeze()


class ActionModule(Action):
    _VALID_ARGS = frozenset(("playbook",))
    _requires_connection = False

    def perform(self, task: Task) -> Json:
        with verdict.reporting_bad_input(task):
            record.start(task, task.arg("playbook", one_of(*get_args(record.Playbook)), required=True))
            require_whole_fleet(task)
            if not any_to_join(plain(task.variables["groups"])):
                return {"join": {}}
            groups = groups_by_host(task)
            own = {host: {"inventory_hostname": host, "group_names": groups.get(host, [])} for host in play_hosts(task)}
            joins = {host: groups_to_join(ChainMap(names, task.variables), task.templar) for host, names in own.items()}
            return {"join": {host: new for host, new in joins.items() if new}}
