# SPDX-License-Identifier: GPL-3.0-or-later
"""The record of a run that changes hosts: what was done on each, what is under way, and what was left.

The report files are written again before each step, so they are correct wherever the run is interrupted.
"""

from __future__ import annotations

import contextlib
import time
import uuid
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, get_args

from ansible.errors import AnsibleConnectionFailure

from ...module_utils._common._process import NodeError
from .._ansible_core.store import Key
from .._base.errors import BadInput, CannotRepair, present
from .._base.secrets import mask
from .._base.text import host_list, visible
from .._judge.judge import Judgement
from .._model.node import Node
from .._policy.fleet import build_fleet
from .._report import document
from .._report.run import NodeRecord, RunRecord, versions, with_run
from .._report.write import write_all
from . import interruption
from .gather import play_hosts
from .operations import Outcome, OutcomeName, shown
from .task import Json, Task

Playbook = Literal["audit", "reconcile", "kubeadm_upgrade", "rollback"]

_AT_FAULT = ("failed", "unfinished", "restored", "refused")


@dataclass
class HostRecord:
    before: dict[str, str]
    outcome: str = "unchanged"  # as in NodeRecord
    repair: Outcome | None = None
    earlier_repairs: list[Outcome] = field(default_factory=list)  # before earlier steps of a route
    refusals: list[tuple[str, str]] = field(default_factory=list)  # of the planner: the check, and the reason
    steps: list[str] = field(default_factory=list)
    current: str | None = None
    message: str = ""
    cordoned: bool = False
    touched_at: float = 0  # when a step last began or ended


@dataclass
class Run:
    playbook: Playbook
    hosts: dict[str, HostRecord] = field(default_factory=dict)
    stopped_by: str | None = None  # the host after whose failure no further host is changed
    snapshots: list[Json] = field(default_factory=list)  # as in RunRecord
    # The controller's clock orders the runs, as the nodes' clocks may differ.
    id: str = field(default_factory=lambda: f"{time.time_ns()}-{uuid.uuid4().hex}")


_RUN = Key[Run]("run")
_MODULES_RUN = Key[str]("modules-run")
_REPORT = Key[tuple[str, Json]]("report")  # the directory, and the report to which the record is added


def start(task: Task, playbook: Playbook) -> None:
    task.store.clear()
    task.store.put(_RUN, Run(playbook))
    # Saved reports may lie in the very directory that this run writes to.
    if not task.setting("from_reports"):
        _write_without_nodes(task, "The run was interrupted, or is still reading the hosts.")


def current(task: Task) -> Run | None:
    """None in a play that uses only the modules."""
    return task.store.get(_RUN)


def run_id(task: Task) -> str:
    """What `rollback` takes for one run: a role, or all the modules of one play."""
    with task.store.exclusive():
        run = current(task)
        known = run.id if run else task.store.get(_MODULES_RUN) or Run("reconcile").id
        task.store.put(_MODULES_RUN, known)
    return known


def is_drained(task: Task) -> bool:
    """Whether this run's own drain of the task's host has succeeded, and has not been lifted."""
    host = present(current(task)).hosts[task.host]
    return host.cordoned and "drain" in host.steps


def write_stop(task: Task, reason: str) -> None:
    """Write the reports of a run that bad input has stopped, with the record of what it had done by then."""
    run = current(task)
    if not (run and _write(task, run, "failed", reason)):
        _write_without_nodes(task, reason)


def _write_without_nodes(task: Task, reason: str) -> None:
    """Replace the reports of an earlier run, whose `ready` must not be taken for this one's."""
    if directory := task.setting("report_dir"):
        report = document.build_report(Judgement(build_fleet([], time.time())), play_hosts(task))
        write_all(directory, {**report, "notes": [reason]})


def keep_report(task: Task, report: Json) -> None:
    """Store the report that is written, with the record so far, while hosts are changed."""
    if task.options.report_dir and not task.check_mode:
        task.store.put(_REPORT, (task.options.report_dir, report))


@contextlib.contextmanager
def editing(task: Task, *, write: bool = False) -> Iterator[Run]:
    with task.store.exclusive():
        run = present(current(task))
        yield run
        task.store.put(_RUN, run)
        if write:
            _write(task, run, "running", "")
            if not (task.check_mode or task.action._task.no_log):
                interruption.prepare(_if_interrupted(run))


def _if_interrupted(run: Run) -> str:
    lines = [f"NOT READY: {run.playbook} was interrupted. Run the same command again to go on."]
    for name, host in run.hosts.items():
        if host.outcome in _AT_FAULT or host.cordoned:
            step = f' at the step "{host.current}"' if host.current else ""
            lines.append(f"  {name}: {host.outcome}{step}" + (". It may be left cordoned." if host.cordoned else "."))
    done = [name for name, host in run.hosts.items() if host.steps and host.outcome not in _AT_FAULT]
    return "\n".join([*lines, *([f"  Steps were completed on {host_list(done)}."] if done else [])])


def _write(task: Task, run: Run, state: Literal["running", "failed"], message: str) -> bool:
    kept = task.store.get(_REPORT)
    if kept:
        directory, report = kept
        so_far = RunRecord(run.playbook, state, False, message, _nodes(run, {}), run.snapshots)
        write_all(directory, with_run({**report, "repairs": repairs(run)}, so_far))
    return kept is not None


def step(task: Task, title: str, work: Callable[[], Outcome], *, cordons: bool = False, listed: bool = True) -> Outcome:
    """Do one step on the task's host, and record it. One that is not `listed` shows only if it does not succeed."""
    with editing(task, write=True) as run:
        host = run.hosts[task.host]
        failed_before = host.outcome in _AT_FAULT and host.outcome != "unfinished"
        host.current = host.current if failed_before else title
        host.cordoned |= cordons and not task.check_mode
        host.touched_at = time.time()
    try:
        outcome = work()
    except (BadInput, CannotRepair) as error:
        outcome = Outcome("refused", shown(str(error)))
    except (NodeError, AnsibleConnectionFailure) as error:
        outcome = Outcome("failed", visible(mask(str(error))))
    with editing(task, write=not outcome.succeeded) as run:
        host = run.hosts[task.host]
        host.touched_at = time.time()
        if outcome.succeeded:
            host.steps += [title] if listed else []
            host.current = host.current if failed_before else None
        else:
            host.outcome = outcome.name if not failed_before or outcome.name == "failed" else host.outcome
            host.message = f"{host.message} {outcome.message}".strip()
            # An upgrade's later steps build on each earlier one, so there a refusal stops the run too.
            if outcome.went_wrong or run.playbook == "kubeadm_upgrade":
                run.stopped_by = run.stopped_by or task.host
    return outcome


def result_of(outcome: Outcome) -> Json:
    """A step that did not succeed fails its task, so that the host's further steps are left out."""
    return {**outcome.as_result(), "failed": not outcome.succeeded}


def repairs(run: Run) -> list[Json]:
    """The report's `repairs`: each outcome and refusal, with the hosts that share it."""
    merged: dict[str, Json] = {}
    for name, host in sorted(run.hosts.items()):
        entries = [{**_entry(Outcome("refused", why)), "check": check} for check, why in host.refusals]
        for entry in [*map(_entry, filter(None, [*host.earlier_repairs, host.repair])), *entries]:
            merged.setdefault(repr(entry), {"hosts": [], **entry})["hosts"].append(name)
    return sorted(merged.values(), key=lambda entry: get_args(OutcomeName).index(entry["outcome"]))


def _entry(outcome: Outcome) -> Json:
    return {
        "outcome": outcome.name,
        "changes": outcome.changes,
        "message": outcome.message,
        "warnings": outcome.warnings,
    }


def hosts_at_fault(run: Run, refusals_count: Callable[[str], bool]) -> list[str]:
    return [
        name
        for name, host in run.hosts.items()
        if (host.outcome in _AT_FAULT and (host.outcome != "refused" or run.stopped_by or refusals_count(name)))
        or (host.refusals and refusals_count(name))
    ]


def summary(task: Task, run: Run, at_fault: list[str], nodes: Mapping[str, Node]) -> RunRecord:
    """The record at the end of the run. `nodes` are the latest snapshots."""
    interruption.cancel()
    message = ""
    if at_fault:
        name = run.stopped_by or at_fault[0]
        host = run.hosts[name]
        reason = host.message or next((why for _, why in host.refusals), "The connection to it was lost.")
        stopped = {"kubeadm_upgrade": "The upgrade stopped at", "rollback": "Not rolled back:"}
        verb = "would not be" if task.check_mode else "was not"
        # A reason is a sentence of its own, or the rest of this one.
        joint = "." if reason[:1].isupper() else ":"
        message = f"{stopped.get(run.playbook, f'A repair {verb} made on')} {host_list(at_fault)}{joint} {reason}"
    state: Literal["failed", "finished"] = "failed" if at_fault else "finished"
    return RunRecord(run.playbook, state, task.check_mode, message, _nodes(run, nodes), run.snapshots)


def _nodes(run: Run, snapshots: Mapping[str, Node]) -> dict[str, NodeRecord]:
    records = {}
    for name, host in run.hosts.items():
        node = snapshots.get(name)
        fresh = node is not None and not node.unreachable and node.read_at >= host.touched_at
        record = NodeRecord(
            outcome="refused" if host.outcome == "unchanged" and host.refusals else host.outcome,
            before=host.before,
            after=versions(node) if node and fresh else None if host.touched_at else host.before,
            steps=host.steps,
            current=host.current,
            message=host.message,
            left=["cordoned"] if host.cordoned else [],
        )
        if node and fresh and node.kubeadm.api and node.kubeadm.api.own_node:
            record = replace(record, left=["cordoned"] if node.kubeadm.api.own_node.left_cordoned else [])
        records[name] = record
    return records
