# SPDX-License-Identifier: GPL-3.0-or-later
"""One repair on one host, for the modules that are used alone."""

from __future__ import annotations

import time
import uuid
from dataclasses import replace

from .._errors import CannotRepair
from .._judge.fleet import build_fleet
from .._judge.judge import judge_host
from .._model.fleet import Host
from .._model.issue import Fix
from .._model.node import Node
from .._model.options import Options
from .._plan import diff
from .._plan.draft import Draft
from .._plan.guards import unsafe_restarts
from .._plan.planner import new_draft
from .._plan.wire import to_request
from .._probes import all as probes
from .._read.evidence import Evidence
from . import host_steps, outcomes, survey
from .task import Json, Task


def read_alone(task: Task, options: Options | None = None, *, probe: bool = False) -> tuple[Host, Evidence]:
    node, evidence = survey.read(task)
    if node.distribution:
        raise CannotRepair(f"the host runs {node.distribution}, which lockstep.k8s does not model")
    # Asked by name, a host that has only a runtime so far is served too.
    host = _as_fleet(replace(node, role=node.role or "worker"), options or task.options)
    if probe and (needs := {kind: need for kind, need in probes.needs(host).items() if kind == "images"}):
        host = _as_fleet(survey.probe_for(task, host, evidence, needs), host.options)
    return host, evidence


def repair(task: Task, host: Host, evidence: Evidence, *fixes: Fix, login: dict[str, str] | None = None) -> Json:
    """Apply the fixes as one transaction."""

    def plan() -> Draft | CannotRepair:
        draft = new_draft(host, evidence, login)
        try:
            for fix in (*fixes_of(host, "repair-interrupted"), *fixes):
                fix.apply(draft)
        except CannotRepair as refusal:
            return refusal  # it may be for want of a file that the next trip brings
        return draft

    draft = survey.settle(task, evidence, plan)
    if isinstance(draft, CannotRepair):
        raise draft
    request = to_request(draft, uuid.uuid4().hex)
    if request is None:
        return host_steps.result_of(outcomes.outcome("unchanged", message="Nothing to change."))
    if unsafe := unsafe_restarts(draft, judge_host(draft.host)):
        reply = outcomes.outcome("refused", draft.changes, "; ".join(unsafe.values()))
    else:
        reply = host_steps.change(task, "apply", request)
    if reply["outcome"] == "refused":
        reply["warnings"] = [f"{task.host} was not changed: {reply['message']}"]
    result = host_steps.result_of(reply)
    return {**result, "diff": {"prepared": diff.show(draft)}} if task.diff and result["changed"] else result


def fixes_of(host: Host, check_id: str) -> list[Fix]:
    return [seen.issue.fix for seen in judge_host(host) if seen.check.id == check_id and seen.issue.fix]


def _as_fleet(node: Node, options: Options) -> Host:
    return build_fleet([(node, options)], time.time()).judged[0]
