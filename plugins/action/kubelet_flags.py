# SPDX-License-Identifier: GPL-3.0-or-later
"""Set or remove flags of the kubelet."""

from __future__ import annotations

import re
from typing import Any

from ..plugin_utils._ansible.steps import single
from ..plugin_utils._ansible.task import Action, Json, Task
from ..plugin_utils._base.errors import BadInput
from ..plugin_utils._fixes.kubelet import SetKubeletFlags
from ..plugin_utils._variables.parsers import items, mapping


class ActionModule(Action):
    _VALID_ARGS = frozenset(("present", "absent", "root", "versions", "fail_on_refusal"))

    def perform(self, task: Task) -> Json:
        present = task.arg("present", lambda flags: {_name(k): _value(k, v) for k, v in mapping(flags).items()}, {})
        absent = task.arg("absent", lambda names: [_name(name) for name in items(names)], [])
        if not present and not absent:
            raise BadInput("one of the options present and absent is required")
        if both := sorted(present.keys() & absent):
            raise BadInput(f"--{both[0]} is in both present and absent")
        fix = SetKubeletFlags(present=tuple(present.items()), absent=tuple(absent))
        return single.repair(task, *single.read_alone(task), fix)


def _name(value: Any) -> str:
    if not re.fullmatch(r"-{0,2}[A-Za-z][\w-]*", str(value)):
        raise ValueError(f"takes flag names such as node-ip, not {str(value).partition('=')[0]!r} with more after it")
    return str(value).lstrip("-").replace("_", "-")


def _value(name: str, value: Any) -> str:
    if not isinstance(value, str | int):
        raise ValueError(f"needs a quoted string as the value of {name}")
    return str(value).lower() if isinstance(value, bool) else str(value)
