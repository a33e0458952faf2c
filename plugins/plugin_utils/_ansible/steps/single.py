# SPDX-License-Identifier: GPL-3.0-or-later
"""One repair on one host, for the modules that are used alone."""

from __future__ import annotations

import time
from dataclasses import replace
from typing import TYPE_CHECKING

from ..._base.errors import CannotRepair
from ..._fixes.diagnostic import Fix
from ..._fixes.interrupted import CloseTransaction
from ..._judge.judge import judge_host
from ..._model.evidence import Evidence
from ..._model.fleet import Host
from ..._model.node import Node
from ..._model.options import Options
from ..._plan import diff
from ..._plan.planner import HostPlan, new_change_set, plan_fixes
from ..._plan.wire import to_request
from ..._policy.fleet import build_fleet
from ..._policy.probes import all as probes
from ..._variables.parsers import boolean
from .. import collect, operations, record
from ..operations import Outcome, shown
from ..task import Json, Task
from . import lock

if TYPE_CHECKING:
    from ....module_utils._common._protocol import ApplyRequest


def read_alone(task: Task, options: Options | None = None, *, probe: bool = False) -> tuple[Host, Evidence]:
    node, evidence = collect.read(task)
    if node.distribution:
        raise CannotRepair(f"the host runs {node.distribution}, which lockstep.k8s does not model")
    # A module also works on a host that has only a container runtime so far.
    host = _as_fleet(replace(node, role=node.role or "worker"), options or task.options)
    if probe and (needs := {kind: need for kind, need in probes.needs(host).items() if kind == "images"}):
        host = _as_fleet(collect.probe_for(task, host, evidence, needs), host.options)
    return host, evidence


def repair(task: Task, host: Host, evidence: Evidence, *fixes: Fix, credentials: dict[str, str] | None = None) -> Json:
    """Apply the fixes as one transaction, after what an earlier run left unfinished."""
    fail_on_refusal = task.arg("fail_on_refusal", boolean, False)
    interrupted = host.node.interrupted
    wanted = [CloseTransaction(), *fixes] if interrupted and interrupted.certain else fixes

    def plan() -> tuple[HostPlan, ApplyRequest | None] | CannotRepair:
        try:
            planned = plan_fixes(new_change_set(host, evidence, credentials), wanted)
        except CannotRepair as refusal:
            return refusal  # the next round trip may fetch a file that it lacked
        return planned, to_request(planned.change_set, record.run_id(task))

    result = collect.fetch_until_complete(task, evidence, plan)
    if isinstance(result, CannotRepair):
        raise result
    planned, request = result
    outcome = _carry_out(task, planned, request) if request else Outcome("unchanged", "Nothing to change.")
    if outcome.name == "refused":
        outcome = replace(outcome, warnings=[f"{task.host} was not changed: {outcome.message}"])
    failed = outcome.went_wrong or (fail_on_refusal and outcome.name == "refused")
    answer = {**outcome.as_result(), "failed": failed}
    return (
        {**answer, "diff": {"prepared": diff.show(planned.change_set)}} if task.diff and answer["changed"] else answer
    )


def fixes_of(host: Host, check_id: str) -> list[Fix]:
    return [
        finding.diagnostic.fix
        for finding in judge_host(host)
        if finding.check.id == check_id and finding.diagnostic.fix
    ]


def _carry_out(task: Task, planned: HostPlan, request: ApplyRequest) -> Outcome:
    changes = [shown(change) for change in planned.change_set.changes]
    if planned.refusals:
        return Outcome("refused", shown("; ".join(reason for _, reason in planned.refusals)), changes)
    locked = lock.acquire_for_module(task, planned.change_set.before)
    if not locked.succeeded:
        return Outcome("refused", locked.message, changes)
    request["drained"] = False
    return operations.perform(task, "apply", request)


def _as_fleet(node: Node, options: Options) -> Host:
    return build_fleet([(node, options)], time.time()).judged[0]
