# SPDX-License-Identifier: GPL-3.0-or-later
"""Plan the snapshots of etcd, or save one."""

from __future__ import annotations

import contextlib

from ansible.errors import AnsibleConnectionFailure

from ...module_utils._common._process import NodeError
from ...plugin_utils._ansible import collect
from ...plugin_utils._ansible.gather import is_placeholder
from ...plugin_utils._ansible.steps import etcd_snapshot
from ...plugin_utils._ansible.task import Action, Json, Task
from ...plugin_utils._base.errors import BadInput
from ...plugin_utils._variables.parsers import one_of


def _read(task: Task) -> Json:
    """It never fails, as an unreachable worker is no reason to go without a snapshot. The plan reports the rest."""
    with contextlib.suppress(BadInput, NodeError, AnsibleConnectionFailure):
        if not is_placeholder(task):
            collect.read_and_keep(task)
    return {}


_STEPS = {
    "read": _read,
    "plan": lambda task: {"hosts": etcd_snapshot.plan_for_role(task)},
    "save": etcd_snapshot.save_for_role,
    "upgrade": etcd_snapshot.save_for_upgrade,
}


class ActionModule(Action):
    _VALID_ARGS = frozenset(("step",))

    def perform(self, task: Task) -> Json:
        return _STEPS[task.arg("step", one_of(*_STEPS), required=True)](task)
