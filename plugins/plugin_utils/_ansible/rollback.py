# SPDX-License-Identifier: GPL-3.0-or-later
"""The steps of the rollback playbook."""

from __future__ import annotations

from .._report.text import host_list
from . import host_steps, outcomes
from .gather import gather, play_hosts
from .planning import batches
from .task import Json, Task
from .verdict import say


def preview(task: Task) -> Json:
    """Ask one host what a rollback would do, so that hosts with nothing to undo wait for no batch."""
    reading = task.store.get("reading", task.host)
    if reading is None or reading.node is None:
        return {}
    if reading.node.unreachable:
        result = outcomes.outcome("refused", message=f"the host could not be read: {reading.node.unreachable}")
    else:
        request = {"root": task.options.root}
        result = host_steps.change(task, "undo", request, check=True)
        if result["outcome"] == "planned":
            diff = "".join(f"# {change}\n" for change in result["changes"])
            planned = {"operation": "undo", "request": request, "changes": result["changes"], "diff": diff}
            task.store.put("change", task.host, planned)
    task.store.put("outcome", task.host, result)
    return {}


def plan(task: Task) -> Json:
    hosts = gather(task).fleet.hosts
    task.store.put("planned", "", True)
    return {**batches(task, [host for host in hosts if task.store.get("change", host.name)]), "drained_by": {}}


def conclude(task: Task) -> Json:
    results = outcomes.summary(task.store, play_hosts(task))
    words = {"repaired": "rolled back", "planned": "would be rolled back", "restored": "left as it was"}
    lines = []
    for result in results:
        lines.append(f"{words.get(result['outcome'], result['outcome'])}: {host_list(result['hosts'])}")
        lines += [f"  {line}" for line in (result["message"], *result["changes"], *result["warnings"]) if line]
    say("\n".join(["", *lines, ""]))
    left = [host for r in results if r["outcome"] not in ("repaired", "planned", "unchanged") for host in r["hosts"]]
    if left or not results:
        return {"failed": True, "msg": f"Not rolled back: {host_list(left)}." if left else "No host matches."}
    return {"rollbacks": results}
