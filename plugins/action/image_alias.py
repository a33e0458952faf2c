# SPDX-License-Identifier: GPL-3.0-or-later
"""Give an image a further tag in its registry."""

from __future__ import annotations

from ..plugin_utils._ansible.steps import single
from ..plugin_utils._ansible.task import Action, Json, Task
from ..plugin_utils._fixes.images import AliasImage
from ..plugin_utils._variables.parsers import image


class ActionModule(Action):
    _VALID_ARGS = frozenset(("source", "image", "registry_auth", "fail_on_refusal"))

    def perform(self, task: Task) -> Json:
        fix = AliasImage(task.arg("source", image, required=True), task.arg("image", image, required=True))
        auth = task.setting("registry_auth")
        return single.repair(task, *single.read_alone(task), fix, credentials=auth)
