# SPDX-License-Identifier: GPL-3.0-or-later
"""Put an image on a node."""

from __future__ import annotations

from ..plugin_utils._ansible.steps import single
from ..plugin_utils._ansible.task import Action, Json, Task
from ..plugin_utils._fixes.images import PinImage, PullImage, TagImage
from ..plugin_utils._variables.parsers import boolean, image


class ActionModule(Action):
    _VALID_ARGS = frozenset(("image", "source", "pinned", "fail_on_refusal"))

    def perform(self, task: Task) -> Json:
        name, source = task.arg("image", image, required=True), task.arg("source", image)
        pin = [PinImage(name)] if task.arg("pinned", boolean, False) else []
        host, evidence = single.read_alone(task)
        return single.repair(task, host, evidence, TagImage(source, name) if source else PullImage(name), *pin)
