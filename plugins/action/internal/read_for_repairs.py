# SPDX-License-Identifier: GPL-3.0-or-later
"""Read the files that a host's repairs would bring into effect."""

from __future__ import annotations

import contextlib

from ansible.errors import AnsibleConnectionFailure

from ...module_utils._common._process import NodeError
from ...plugin_utils._ansible.steps import repairs
from ...plugin_utils._ansible.task import Action, Json, Task


class ActionModule(Action):
    def perform(self, task: Task) -> Json:
        with contextlib.suppress(NodeError, AnsibleConnectionFailure):  # the final plan refuses what it cannot read
            repairs.read_more(task)
        return {}
