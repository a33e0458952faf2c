# SPDX-License-Identifier: GPL-3.0-or-later
"""Drain and uncordon a Node. Both run on a control-plane host, on behalf of the host that is being changed."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .. import operations, orphan, record
from ..task import Json, Task

if TYPE_CHECKING:
    from ....module_utils._common._protocol import DrainRequest, UncordonRequest


def drain(task: Task, request: DrainRequest) -> Json:
    with orphan.ending_with_playbook():
        outcome = record.step(task, "drain", lambda: _drain_aloud(task, request), cordons=True)
    if outcome.name in ("restored", "refused"):  # it gave up, and lifted its cordon
        _uncordoned(task)
    return record.result_of(outcome)


def _drain_aloud(task: Task, request: DrainRequest) -> operations.Outcome:
    """Ansible shows nothing while a module runs, so the module returns whenever the drain waits for something new."""
    request = {**request, "reports_waits": True}
    while (outcome := operations.perform(task, "drain", request)).wait:
        task.say(outcome.message)
        request["wait"] = outcome.wait
    return outcome


def uncordon(task: Task, request: UncordonRequest) -> Json:
    outcome = record.step(task, "uncordon", lambda: operations.perform(task, "uncordon", request))
    if outcome.succeeded:
        _uncordoned(task)
    return record.result_of(outcome)


def _uncordoned(task: Task) -> None:
    with record.editing(task) as run:
        run.hosts[task.host].cordoned = False
