# SPDX-License-Identifier: GPL-3.0-or-later
"""Find the fleet's last run, plan how to undo it, and say what was undone."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ansible.errors import AnsibleConnectionFailure

from ....module_utils._common._process import NodeError
from ..._ansible_core.store import Key
from ..._base.errors import BadInput, present
from ..._base.text import host_list
from ..._judge.judge import judge
from ..._plan.rollback import choose_run
from ..._report import document
from ..._report.run import versions, with_run
from ..._report.write import write_all
from .. import collect, operations, record
from ..gather import gather, play_hosts
from ..operations import Outcome, shown
from ..task import Json, Task
from . import repairs, verdict

if TYPE_CHECKING:
    from ....module_utils._common._protocol import LastRun, UndoRequest

_LAST_RUN: Key[LastRun] = Key("last-run")
_PREVIEW = Key[Outcome]("preview")
_WORDS = {"repaired": "rolled back", "planned": "would be rolled back", "restored": "left as it was"}


def read_last_run(task: Task) -> None:
    snapshot = task.store.get(collect.SNAPSHOT, task.host)
    if snapshot is None or snapshot.node is None:
        return
    reason = snapshot.node.unreachable
    if not reason:
        try:
            reply = operations.last_run(task, {"root": task.options.root})
            task.store.put(_LAST_RUN, reply, task.host)
        except (NodeError, AnsibleConnectionFailure) as error:
            reason = shown(str(error))
    if reason:
        task.store.put(_PREVIEW, Outcome("refused", f"The host could not be read: {reason}"), task.host)


def last_run(task: Task) -> list[str]:
    """The id of the fleet's last run, and the ids of the interrupted runs that it completed."""
    gather(task)  # raises what is wrong with a variable
    unread = {host: found.message for host in play_hosts(task) if (found := task.store.get(_PREVIEW, host))}
    for reason in unread.values():
        raise BadInput(
            f"Nothing was rolled back: the last run may be one that only {host_list(unread)} knows of. {reason}. "
            "Correct that, or leave the host out with --limit."
        )
    return choose_run({host: reply for host in play_hosts(task) if (reply := task.store.get(_LAST_RUN, host))})


def preview(task: Task, runs: list[str]) -> None:
    """Ask one host what a rollback would do, so that hosts with nothing to undo wait for no batch."""
    if task.store.get(_LAST_RUN, task.host) is not None:
        request: UndoRequest = {"root": task.options.root, "runs": runs}
        task.store.put(_PREVIEW, operations.perform(task, "undo", request, check=True), task.host)


def plan(task: Task, runs: list[str]) -> Json:
    gathered = gather(task)
    hosts = [host for host in gathered.fleet.hosts if host.name not in gathered.fleet.aliases]
    previews = {host: task.store.get(_PREVIEW, host.name) or Outcome("unchanged") for host in hosts}
    changes = {
        host: repairs.Change(
            {"root": host.options.root, "runs": runs},
            "".join(f"# {change}\n" for change in outcome.changes),
        )
        for host, outcome in previews.items()
        if outcome.name == "planned"
    }
    record.keep_report(task, document.build_report(judge(gathered.fleet), gathered.inventory))
    with record.editing(task) as run:
        for host, outcome in previews.items():
            own = Outcome("not-attempted", changes=outcome.changes) if host in changes else outcome
            message = "" if own.succeeded else own.message
            run.hosts[host.name] = record.HostRecord(versions(host.node), own.name, own, message=message)
    return repairs.keep(task, changes, "rolled-back")


def conclude(task: Task) -> Json:
    """A rollback brings the old findings back, so only what it could not undo fails it."""
    run, gathered = present(record.current(task)), gather(task)
    results = record.repairs(run)
    lines = []
    for result in results:
        lines.append(f"{_WORDS.get(result['outcome'], result['outcome'])}: {host_list(result['hosts'])}")
        lines += [f"  {line}" for line in (result["message"], *result["changes"], *result["warnings"]) if line]
    task.say("\n".join(["", *lines, ""]))
    at_fault = record.hosts_at_fault(run, lambda _: True)
    summary = record.summary(task, run, at_fault, {host.name: host.node for host in gathered.fleet.hosts})
    if task.options.report_dir:
        report = document.build_report(judge(gathered.fleet), gathered.inventory)
        write_all(task.options.report_dir, with_run({**report, "repairs": results, "failed": False}, summary))
    return {
        "rollbacks": results,
        "hosts_at_fault": verdict.still_in_play(task, at_fault) if at_fault or not results else [],
        "msg": summary.message if results else "No host matches.",
    }
