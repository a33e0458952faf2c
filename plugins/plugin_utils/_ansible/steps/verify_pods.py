# SPDX-License-Identifier: GPL-3.0-or-later
"""Note and verify the pods of the host that is being upgraded. Both run on a control-plane host, on its behalf."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from ..._plan.upgrade import KUBELET
from ..._policy.images.needed import pause_in_use
from .. import operations, orphan, record
from ..task import Json, Task
from . import upgrade

if TYPE_CHECKING:
    from ....module_utils._common._protocol import PodsRequest


def run(task: Task, node: str, kubeconfig: str, after: str | None) -> Json:
    """`after` is the phase that has ended. Without one, note what is ready."""
    host = upgrade.host_before(task)
    in_use = pause_in_use(host)
    request: PodsRequest = {
        "node": node,
        "kubeconfig": kubeconfig,
        "target": str(host.wanted.target),
        "image": in_use.value if in_use else host.wanted.pause_image or "pause",
        "new_kubelet": after == KUBELET,
    }
    if after is None:
        note = partial(operations.perform, task, "note_pods", request)
        return record.result_of(record.step(task, "note the ready pods", note, listed=False))
    with orphan.ending_with_playbook():
        outcome = record.step(task, "verify the pods", lambda: operations.perform(task, "verify_pods", request))
    with record.editing(task) as this_run:
        this_run.hosts[task.host].cordoned |= request["new_kubelet"] and not outcome.succeeded
    return record.result_of(outcome)
