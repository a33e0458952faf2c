# SPDX-License-Identifier: GPL-3.0-or-later
"""Ask whether a node holds some images, and whether its runtime could pull them."""

from __future__ import annotations

from ..plugin_utils._ansible import collect
from ..plugin_utils._ansible.steps import single
from ..plugin_utils._ansible.task import Action, Json, Task
from ..plugin_utils._base.errors import BadInput
from ..plugin_utils._policy.probes import images as probes
from ..plugin_utils._variables.parsers import image, items


class ActionModule(Action):
    _VALID_ARGS = frozenset(("images",))

    def perform(self, task: Task) -> Json:
        names = task.arg("images", lambda value: [image(item) for item in items(value)], required=True)
        host, evidence = single.read_alone(task)
        if not evidence.live:
            raise BadInput("lockstep_root is set, and a directory has no images and no registry to ask")
        replies = collect.probe(task, evidence, lambda: {"images": probes.request_for(host.node, evidence, names)})
        return {"images": probes.answers(host.node, replies["images"])}
