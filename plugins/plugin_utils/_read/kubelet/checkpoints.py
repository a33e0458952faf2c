# SPDX-License-Identifier: GPL-3.0-or-later
"""The checkpoints that the kubelet's CPU and memory managers restore when it starts."""

from __future__ import annotations

import json
import posixpath

from ..._model.base import Problem, Source
from ..._model.files import Entry, Files
from ..._model.kubelet import Checkpoint

_FILES = {"cpuManagerPolicy": "cpu_manager_state", "memoryManagerPolicy": "memory_manager_state"}


def read_checkpoints(files: Files, root_directory: str) -> list[Checkpoint]:
    entries = {setting: files.get(posixpath.join(root_directory, name)) for setting, name in _FILES.items()}
    return [_read(setting, entry) for setting, entry in entries.items() if files.exists(entry.path)]


def _read(setting: str, entry: Entry) -> Checkpoint:
    if entry.problem:
        return Checkpoint(entry.path, setting, problem=entry.problem)
    try:
        state = json.loads(entry.data.decode(errors="replace"))
    except (ValueError, RecursionError):
        state = None
    if not isinstance(state, dict):
        return Checkpoint(entry.path, setting, problem=Problem(f"{entry.path} is empty or damaged", Source(entry.path)))
    policy = state.get("policyName")
    return Checkpoint(entry.path, setting, policy if isinstance(policy, str) else None)
