# SPDX-License-Identifier: GPL-3.0-or-later
"""Move one host, and from a control plane its cluster's stored configuration, to another image repository."""

from __future__ import annotations

from dataclasses import replace

from ..plugin_utils._ansible.steps import single
from ..plugin_utils._ansible.task import Action, Json, Task
from ..plugin_utils._fixes.repository import MoveRepository
from ..plugin_utils._variables.parsers import repository


class ActionModule(Action):
    _VALID_ARGS = frozenset(
        ("repository", "target_version", "pause_image", "kubeconfig", "root", "versions", "fail_on_refusal")
    )

    def perform(self, task: Task) -> Json:
        wanted = task.arg("repository", repository, required=True)
        host, evidence = single.read_alone(task, replace(task.options, image_repository=wanted), probe=True)
        return single.repair(task, host, evidence, MoveRepository(wanted))
