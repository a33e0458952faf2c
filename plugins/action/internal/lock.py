# SPDX-License-Identifier: GPL-3.0-or-later
"""Keep other runs from changing a cluster, or let them again."""

from __future__ import annotations

from ...plugin_utils._ansible.steps import lock
from ...plugin_utils._ansible.task import Action, Json, Task
from ...plugin_utils._variables.parsers import one_of


class ActionModule(Action):
    _VALID_ARGS = frozenset(("cluster", "state"))

    def perform(self, task: Task) -> Json:
        locking = task.arg("state", one_of("locked", "unlocked"), required=True) == "locked"
        outcome = (lock.acquire if locking else lock.release)(task, task.arg("cluster", str, required=True))
        return {**outcome.as_result(), "locked": locking and outcome.succeeded}
