# SPDX-License-Identifier: GPL-3.0-or-later
"""Judge the gathered fleet, show and write the report, and say whether the run fails."""

from __future__ import annotations

import contextlib
import difflib
import time
from collections.abc import Iterator
from dataclasses import replace

from ansible import constants
from ansible.utils.display import Display

from .. import _options
from .._errors import BadInput
from .._judge.fleet import build_fleet
from .._judge.judge import Judgement, Observation, judge
from .._judge.registry import all_checks
from .._kubespray.patch import make_patch
from .._model.issue import Issue
from .._model.options import Options
from .._report import document, terminal
from .._report.text import count, host_list
from .._report.write import write_all
from . import outcomes
from .gather import gather, play_hosts, require_whole_fleet
from .task import Json, Task

_ALWAYS = ("node-unreachable", "repair-interrupted")


def conclude(task: Task, overrides: Options | None = None, role: str | None = None, at_least: str = "never") -> Json:
    """With `role`, only that role's checks can fail the run. `at_least` overrules a laxer lockstep_fail_on."""
    require_whole_fleet(task)
    gathered = gather(task, overrides)
    judgement = judge(gathered.fleet)
    if not gathered.vouched_for:
        _doubt_completeness(judgement)
    report = document.build_report(judgement, gathered.inventory, _misspelt(task))
    report["repairs"] = outcomes.summary(task.store, play_hosts(task))
    report["failed"] = _fails(task, judgement, role, at_least) or any(map(outcomes.went_wrong, report["repairs"]))
    edits = [seen.issue.inventory_edit for seen in judgement.observations if seen.issue.inventory_edit and seen.counts]
    patch = make_patch(list(dict.fromkeys(edits))) if edits else None
    if patch:
        report["inventory_patch"] = {"diff": patch.diff, "folder": patch.folder}
    say(terminal.render(report))
    if task.options.report_dir:
        write_all(task.options.report_dir, report, patch.text.encode() if patch else None)
    return _registered(report)


@contextlib.contextmanager
def reporting_bad_input(task: Task) -> Iterator[None]:
    """An earlier `ready` must not be left standing in the report folder."""
    try:
        yield
    except BadInput as error:
        with contextlib.suppress(BadInput):
            if folder := task.setting("report_dir", _options.text):
                report = document.build_report(Judgement(build_fleet([], time.time())))
                write_all(folder, {**report, "notes": [str(error)]})
        raise


def say(text: str) -> None:
    # A JSON callback's output must stay JSON.
    Display().display(text, stderr="json" in str(constants.DEFAULT_STDOUT_CALLBACK))


def _doubt_completeness(judgement: Judgement) -> None:
    """With no inventory, a Node that no report holds is the only sign of a missing slice."""
    reason = "no inventory was given, so a missing report might not be noticed"
    judgement.skipped["all", reason] = [host.name for host in judgement.fleet.hosts]
    judgement.observations = [
        replace(seen, issue=replace(seen.issue, severity="unknown"))
        if seen.check.id == "node-not-in-inventory"
        else seen
        for seen in judgement.observations
    ]
    # A worker may not list Nodes, so without a control plane there is not even that sign.
    missing = Issue("unknown", "no report holds a control-plane host of this cluster", "Add the missing reports.")
    for cluster in judgement.fleet.clusters:
        joined = [host for host in cluster.hosts if host.node.kubeadm.joined]
        if not any(host.node.role == "control_plane" for host in joined):
            judgement.observations += [Observation(all_checks()["node-unreachable"], host, missing) for host in joined]


def _fails(task: Task, judgement: Judgement, role: str | None, at_least: str) -> bool:
    among = [seen for seen in judgement.observations if not role or role == seen.check.role or seen.check.id in _ALWAYS]
    if task.check_mode and (foreseen := outcomes.foreseen(task.store, play_hosts(task))):
        # Check mode fails where the real run would: on what the planned repairs leave.
        among = [seen for seen in among if seen.check.id not in foreseen.get(seen.host.name, ())]
    return document.fails(judgement, among, at_least)


def _misspelt(task: Task) -> list[str]:
    """A misspelt target would have the fleet judged as it stands, and pass."""
    known = (*_options.NAMES, *_options.OTHER_NAMES, "report", "upgrade_phase")
    names = (name.removeprefix(_options.PREFIX) for name in task.variables if name.startswith(_options.PREFIX))
    return [
        f"The variable lockstep_{name} has no effect. Did you mean lockstep_{close[0]}?"
        for name in sorted(names)
        if name not in known and (close := difflib.get_close_matches(name, known, 1, 0.85))
    ]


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
    for repair in report["repairs"]:
        if outcomes.went_wrong(repair):
            return f"The repair of {host_list(repair['hosts'])} did not succeed: {repair['message']}"
    if not report["clusters"] and not report["findings"]:
        return document.NO_HOST
    tally = [
        count(report["counts"][name], name) for name in ("blocker", "unknown", "warning") if report["counts"][name]
    ]
    return f"The verdict is {report['verdict']}" + (f": {', '.join(tally)}. The report is above." if tally else ".")
