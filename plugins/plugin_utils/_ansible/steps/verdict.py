# SPDX-License-Identifier: GPL-3.0-or-later
"""Judge the gathered fleet, show and write the report, and say whether the run fails, and for which hosts."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ..._base.errors import BadInput
from ..._base.text import count
from ..._judge.judge import Finding, Judgement, judge, judge_without_inventory
from ..._kubespray.patch.patch import make_patch
from ..._report import document, terminal
from ..._report.run import with_run
from ..._report.write import write_all
from .. import command_line, record
from ..gather import Gathered
from ..task import Json, Task, plain
from . import repairs


def conclude(
    task: Task, gathered: Gathered, role: str | None = None, *, gate: bool = False, quietly: bool = False
) -> Json:
    """With `role`, only that role's checks can fail the run.

    The `gate` of an upgrade is closed by a blocker or an unknown, whatever lockstep_fail_on says.
    """
    judgement = (judge if gathered.has_inventory else judge_without_inventory)(gathered.fleet)
    task.show_frames(line for traceback in judgement.tracebacks for line in traceback.splitlines())
    report = document.build_report(judgement, gathered.inventory, command=command_line.describe(task))
    # Repairs that were only planned count as made, so that check mode fails where the real run would.
    projected = repairs.after_repairs(task, gathered.fleet)
    if projected:
        later = document.build_report(projected)
        report["after_repairs"] = {key: later[key] for key in ("verdict", "counts", "findings")}
    failing = _failing(projected or judgement, role, "blocker" if gate else "never")
    report["failed"] = bool(failing) or document.fails(judgement, (), "blocker" if gate else "never")
    edits = [
        finding.diagnostic.inventory_edit
        for finding in judgement.findings
        if finding.diagnostic.inventory_edit and finding.counts
    ]
    patch = make_patch(list(dict.fromkeys(edits))) if edits else None
    if patch:
        report["inventory_patch"] = {"diff": patch.diff, "folder": patch.directory, "command": patch.command}
    report, at_fault = _with_record(task, report, gathered, gate)
    if not quietly:
        task.say(terminal.render(report))
    if gate and not report["failed"] and not task.check_mode:
        record.keep_report(task, report)  # the upgrade's plan is the next to write it
    elif task.options.report_dir:
        write_all(task.options.report_dir, report, patch.text.encode() if patch else None)
    hosts = still_in_play(task, at_fault or [finding.host.name for finding in failing]) if report["failed"] else []
    return {**_registered(report), "hosts_at_fault": hosts}


@contextlib.contextmanager
def reporting_bad_input(task: Task) -> Iterator[None]:
    """Replace the reports on bad input, so that an earlier run's `ready` is not taken for this one's."""
    try:
        yield
    except BadInput as error:
        with contextlib.suppress(BadInput):
            record.write_stop(task, str(error))
        raise


def still_in_play(task: Task, hosts: Iterable[str]) -> list[str]:
    """Those of `hosts` whose task can fail. If there are none, the task's own host fails in their place."""
    return sorted(set(hosts).intersection(plain(task.variables["ansible_play_hosts"]))) or [task.host]


def _with_record(task: Task, report: Json, gathered: Gathered, gate: bool) -> tuple[Json, list[str]]:
    run = record.current(task)
    if run is None or not run.hosts:
        return report, []
    lenient = {host.name for host in gathered.fleet.hosts if host.options.fail_on == "never"}
    # An upgrade can do without a repair whose finding does not block it.
    at_fault = record.hosts_at_fault(run, lambda name: run.playbook != "kubeadm_upgrade" and name not in lenient)
    summary = record.summary(task, run, at_fault, {host.name: host.node for host in gathered.fleet.hosts})
    report = {**report, "repairs": record.repairs(run)}
    if gate and not at_fault:
        on_route = any(step.done for cluster in gathered.fleet.clusters for step in cluster.route)
        if not report["failed"] or (report["verdict"] != "ready" and not report["repairs"] and not on_route):
            return report, []
        what = "The next step of the route" if on_route else "The upgrade"
        summary = replace(summary, state="failed", message=f"{what} did not begin. {_headline(report)}")
    return with_run(report, summary), at_fault


def _failing(judgement: Judgement, role: str | None, at_least: str) -> list[Finding]:
    own = (finding for finding in judgement.findings if finding.check.counts_for(role))
    return [finding for finding in own if document.fails(judgement, [finding], at_least)]


def _registered(report: Json) -> Json:
    """The report for the tasks that follow. `failed` is Ansible's own key, so ours is `fails`."""
    saved_only = ("facts", "options")
    nodes = {name: {k: v for k, v in node.items() if k not in saved_only} for name, node in report["nodes"].items()}
    result = {**report, "nodes": nodes, "msg": _headline(report)}
    result["fails"] = result.pop("failed")
    # Ansible takes a result with `skipped` for a task that did not run.
    result["not_checked"] = result.pop("skipped")
    return result


def _headline(report: Json) -> str:
    if message := report.get("run", {}).get("message"):
        return str(message)
    if not report["clusters"] and not report["findings"]:
        return document.NO_HOST
    judged = report.get("after_repairs", report)
    tally = [
        count(judged["counts"][name], name) for name in ("blocker", "unknown", "warning") if judged["counts"][name]
    ]
    opening = "The verdict is" if judged is report else "After the repairs, the verdict would be"
    return f"{opening} {judged['verdict']}" + (f": {', '.join(tally)}. The report is above." if tally else ".")
