# SPDX-License-Identifier: GPL-3.0-or-later
"""Run one of the roles' steps for a single host."""

from __future__ import annotations

from ..plugin_utils._ansible import host_steps, rollback, upgrade_steps
from ..plugin_utils._ansible.task import Action, Json, Task
from ..plugin_utils._options import one_of

_STEPS = {
    "read": host_steps.read,
    "probe": host_steps.probe,
    "drain": host_steps.drain,
    "repair": host_steps.repair,
    "uncordon": host_steps.uncordon,
    "preview_rollback": rollback.preview,
    "recall": upgrade_steps.recall,
    "pull": upgrade_steps.pull,
    "arrive": upgrade_steps.arrive,
    "install_kubeadm": upgrade_steps.install_kubeadm,
    "run_kubeadm": upgrade_steps.run_kubeadm,
    "drain_for_upgrade": upgrade_steps.drain,
    "install_kubelet": upgrade_steps.install_kubelet,
    "settle": upgrade_steps.settle,
    "uncordon_upgraded": upgrade_steps.uncordon,
    "leave": upgrade_steps.leave,
}


class ActionModule(Action):
    _VALID_ARGS = frozenset(("step",))

    def perform(self, task: Task) -> Json:
        return _STEPS[task.arg("step", one_of(*_STEPS), required=True)](task)
