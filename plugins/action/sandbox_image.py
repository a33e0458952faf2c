# SPDX-License-Identifier: GPL-3.0-or-later
"""Set a runtime's pause image."""

from __future__ import annotations

from dataclasses import replace

from ..plugin_utils._ansible.steps import single
from ..plugin_utils._ansible.task import Action, Json, Task
from ..plugin_utils._checks.runtime_cri_disabled import runtime_cri_disabled
from ..plugin_utils._fixes.pause_image import SetPauseImage
from ..plugin_utils._variables.parsers import boolean, image


class ActionModule(Action):
    _VALID_ARGS = frozenset(("image", "enable_cri", "root", "versions", "fail_on_refusal"))

    def perform(self, task: Task) -> Json:
        wanted = task.arg("image", image, required=True)
        host, evidence = single.read_alone(task, replace(task.options, pause_image=wanted))
        enabling = single.fixes_of(host, runtime_cri_disabled.id) if task.arg("enable_cri", boolean, True) else []
        return single.repair(task, host, evidence, *enabling, SetPauseImage(wanted))
