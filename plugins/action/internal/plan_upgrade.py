# SPDX-License-Identifier: GPL-3.0-or-later
"""Plan which hosts take which steps of an upgrade."""

from __future__ import annotations

from ...plugin_utils._ansible.steps import upgrade, verdict
from ...plugin_utils._ansible.task import Action, Json, Task
from ...plugin_utils._plan.upgrade import CONTROL_PLANE, KUBELET
from ...plugin_utils._variables.parsers import boolean


class ActionModule(Action):
    _VALID_ARGS = frozenset(("control_planes", "kubelets"))
    _requires_connection = False

    def perform(self, task: Task) -> Json:
        asked = {CONTROL_PLANE: "control_planes", KUBELET: "kubelets"}
        phases = [phase for phase, option in asked.items() if task.arg(option, boolean, required=True)]
        with verdict.reporting_bad_input(task):
            return upgrade.plan(task, phases)
