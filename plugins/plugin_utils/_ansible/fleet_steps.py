# SPDX-License-Identifier: GPL-3.0-or-later
"""The first steps of every role, which run once with the whole fleet in view."""

from __future__ import annotations

import uuid
from collections import ChainMap

from .._kubespray.groups import any_to_join, groups_to_join
from .._probes import all as probes
from .gather import alone, gather, play_hosts, require_whole_fleet
from .task import Json, Task, plain


def begin(task: Task) -> Json:
    """Start afresh, and name the groups that kubespray would put each host in."""
    require_whole_fleet(task)
    task.store.clear()
    task.store.put("run", "", uuid.uuid4().hex)
    groups = plain(task.variables["groups"])
    if not any_to_join(groups):
        return {"join": {}}
    names: dict[str, list[str]] = {host: [] for host in play_hosts(task)}
    for group, members in groups.items():
        for host in names.keys() & members:
            names[host].append(group)
    joins = {
        host: groups_to_join(ChainMap({"inventory_hostname": host, "group_names": own}, task.variables), task.templar)
        for host, own in names.items()
    }
    return {"join": {host: new for host, new in joins.items() if new}}


def questions(task: Task) -> Json:
    """Work out what each host must ask registries and package sources."""
    gathered = gather(task)
    task.store.clear("questions")
    asking = 0
    for host in () if gathered.from_reports else gathered.fleet.judged:
        if needs := probes.needs(host):
            task.store.put("questions", host.name, (alone(host), needs))
            asking += 1
    return {"hosts": asking}
