# SPDX-License-Identifier: GPL-3.0-or-later
"""The steps of the roles that run for each host.

None of them fails its host for a fault of the node: a host that has failed takes no part in the tasks that follow,
and the report must still be written. The fleet's last step fails the run instead.
"""

from __future__ import annotations

import contextlib
from dataclasses import replace

from ansible.errors import AnsibleConnectionFailure

from ...module_utils._process import NodeError
from .. import _options
from .._errors import BadInput
from .._secrets import mask
from . import outcomes, survey
from .gather import is_stand_in
from .task import Json, Task


def read(task: Task) -> Json:
    if is_stand_in(task):
        return {}
    try:
        if task.options.from_reports:
            task.store.put("reading", task.host, survey.Reading(options=task.options))
            return {}
        if task.options.alias_images:
            task.store.put("login", task.host, task.setting("registry_auth", _options.login))
        with contextlib.suppress(NodeError, AnsibleConnectionFailure):
            survey.read_and_keep(task)
    except BadInput as error:
        task.store.put("reading", task.host, survey.Reading(bad_input=str(error)))
    return {}


def probe(task: Task) -> Json:
    if asked := task.store.get("questions", task.host):
        host, needs = asked
        evidence = survey.kept_evidence(task, host)
        try:
            survey.keep(task, survey.probe_for(task, host, evidence, needs), evidence)
        except (NodeError, AnsibleConnectionFailure) as error:
            lost = replace(host.node, unreachable=f"its probes were cut off: {mask(str(error))}")
            survey.keep(task, lost, evidence)
    return {}


def drain(task: Task) -> Json:
    """Runs on a control-plane host, on behalf of the host that is drained."""
    if halted := _halted(task):
        return halted
    reply = change(task, "drain", task.store.get("drain", task.host))
    task.store.put("drained", task.host, not outcomes.went_wrong(reply) and reply["outcome"] != "refused")
    if not task.store.get("drained", task.host):
        outcomes.record(task.store, task.host, {**reply, "changes": task.store.get("change", task.host)["changes"]})
    return result_of(reply)


def repair(task: Task) -> Json:
    drained = task.store.get("drained", task.host)
    if drained is False or (not drained and _halted(task)):
        return _halted(task) or {"skipped": True, "msg": "The node was not drained."}
    planned = task.store.get("change", task.host)
    reply = change(task, planned.get("operation", "apply"), planned["request"])
    outcomes.record(task.store, task.host, reply)
    result = result_of(reply)
    return {**result, "diff": {"prepared": planned["diff"]}} if task.diff and result["changed"] else result


def uncordon(task: Task) -> Json:
    if not task.store.get("drained", task.host):
        return {"skipped": True, "msg": "The node was not drained."}
    reply = change(task, "uncordon", task.store.get("drain", task.host))
    before = task.store.get("outcome", task.host)
    if outcomes.went_wrong(reply):
        message = f"{before['message']} {reply['message']}".strip()
        outcomes.record(task.store, task.host, {**before, "outcome": "failed", "message": message})
    return result_of(reply)


def change(task: Task, operation: str, request: Json, check: bool = False) -> Json:
    """Run one operation of module_utils/_changes.py, and return its outcome."""
    check = check or task.check_mode
    try:
        reply = task.call("node_change", {**request, "operation": operation, "check": check})
    except (NodeError, AnsibleConnectionFailure) as error:
        message = f"{mask(str(error))}. Run it again to finish or undo this step."
        return outcomes.outcome("failed", request.get("changes", ()), message)
    name = "planned" if check and reply["outcome"] == "repaired" else reply["outcome"]
    restarts = [f"{what} {unit}" for unit, what in reply.get("services", {}).items()]
    changes = list(dict.fromkeys([*(reply.get("changes") or request.get("changes") or ()), *restarts]))
    return outcomes.outcome(name, changes, mask(reply["message"]), reply.get("warnings", ()))


def result_of(reply: Json) -> Json:
    changed = reply["outcome"] in ("repaired", "planned", "failed")
    result = {"changed": changed, "outcome": reply["outcome"], "msg": reply["message"], "changes": reply["changes"]}
    if outcomes.went_wrong(reply):
        result["failed"] = True
    return {**result, "warnings": reply["warnings"]} if reply["warnings"] else result


def _halted(task: Task) -> Json | None:
    culprit = task.store.get("halt")
    if not culprit or culprit == task.host:
        return None
    message = f"Not attempted, because the change of {culprit} did not succeed."
    changes = task.store.get("change", task.host)["changes"]
    outcomes.record(task.store, task.host, outcomes.outcome("not-attempted", changes, message))
    return {"skipped": True, "msg": message}
