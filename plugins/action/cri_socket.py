# SPDX-License-Identifier: GPL-3.0-or-later
"""Point the kubelet, and kubeadm's record, at one CRI socket."""

from __future__ import annotations

import re
from typing import Any

from ..plugin_utils._ansible.steps import single
from ..plugin_utils._ansible.task import Action, Json, Task
from ..plugin_utils._base.errors import CannotRepair
from ..plugin_utils._fixes.cri_socket import SetCriSocket


class ActionModule(Action):
    _VALID_ARGS = frozenset(("endpoint", "kubeconfig", "root", "versions", "fail_on_refusal"))

    def perform(self, task: Task) -> Json:
        endpoint = task.arg("endpoint", _endpoint)
        host, evidence = single.read_alone(task)
        in_use = host.node.kubelet.endpoint if host.node.kubelet else None
        if endpoint is None and in_use is None:
            raise CannotRepair("the kubelet names no CRI socket, so the option endpoint is required")
        return single.repair(task, host, evidence, SetCriSocket(endpoint or _endpoint(in_use and in_use.value)))


def _endpoint(value: Any) -> str:
    match = re.fullmatch(r"(?:unix://)?(/\S+)", str(value))
    if not match:
        raise ValueError(f"must be a socket such as unix:///run/containerd/containerd.sock, not {value!r}")
    return f"unix://{match[1]}"
