# SPDX-License-Identifier: GPL-3.0-or-later
"""Combine the snapshots of a play's hosts, or the nodes of saved reports, into one fleet."""

from __future__ import annotations

import time
from dataclasses import dataclass, replace

from ansible.plugins.loader import lookup_loader

from .._base.errors import BadInput
from .._base.text import host_list
from .._model.node import Node
from .._model.options import Options
from .._policy.aliases import HostInput
from .._policy.fleet import Fleet, build_fleet
from .._policy.wanted import is_bare_minor
from .._report import saved
from .._variables.options import NAMES, VARIABLES, overlay
from .collect import SNAPSHOT, HostSnapshot
from .task import Json, Task, plain

_LINEAR = ("linear", "debug")


@dataclass(frozen=True)
class Gathered:
    fleet: Fleet
    inventory: list[str]
    from_reports: bool = False
    has_inventory: bool = True  # without one, a missing saved report cannot be noticed


def require_whole_fleet(task: Task) -> None:
    strategy = str(task.play.strategy)
    if not strategy.endswith(_LINEAR):
        reason = f"the {strategy} strategy lets hosts run ahead of each other"
    elif len(task.variables["ansible_play_batch"]) < len(task.variables["ansible_play_hosts"]):
        reason = "serial shows it one batch at a time"
    else:
        return
    raise BadInput(
        f"lockstep.k8s judges the whole fleet at once, and in this play {reason}. "
        "Give it a play of its own, with the linear strategy and no serial."
    )


def is_placeholder(task: Task) -> bool:
    """Our playbooks run on localhost if no host matches, only to report that. It is never read."""
    return task.host == "localhost" and bool(task.variable("_lockstep_no_host"))


def play_hosts(task: Task) -> list[str]:
    hosts: list[str] = [] if is_placeholder(task) else plain(task.variables["ansible_play_hosts_all"])
    return hosts


def gather(task: Task, overrides: Json | None = None) -> Gathered:
    """`overrides` are values of options that hold for every host, whatever its variables say."""
    require_whole_fleet(task)
    snapshots = {host: task.store.get(SNAPSHOT, host) or _not_read(host) for host in play_hosts(task)}
    _raise_bad_input(snapshots)
    if task.options.from_reports:
        return _from_reports(task, snapshots, overrides)
    inputs = _with_overrides(task, [(one.node, one.options) for one in snapshots.values() if one.node], overrides)
    left_out = [host for host in plain(task.variables["groups"]["all"]) if host not in snapshots]
    return Gathered(build_fleet(inputs, time.time(), left_out), _without_limit(task) or list(snapshots))


def gather_for_change(task: Task, overrides: Json | None = None) -> Gathered:
    gathered = gather(task, overrides)
    if gathered.from_reports:
        raise BadInput("lockstep_from_reports judges saved nodes, which cannot be changed: use it with the audit")
    for host in gathered.fleet.judged:
        if (text := host.options.target_version) and is_bare_minor(text):
            raise BadInput(
                f"lockstep_target_version is {text}: only an audit assumes a patch. "
                f"Give the whole version, such as {host.wanted.target}."
            )
    return gathered


def _not_read(host: str) -> HostSnapshot:
    why = "it failed, or lockstep.k8s.node_info did not run on it, earlier in this play"
    return HostSnapshot(Node(host, read_at=time.time(), unreachable=why), Options())


def _raise_bad_input(snapshots: dict[str, HostSnapshot]) -> None:
    hosts_by_message: dict[str, list[str]] = {}
    for host, snapshot in snapshots.items():
        if snapshot.bad_input:
            hosts_by_message.setdefault(snapshot.bad_input, []).append(host)
    for message, hosts in hosts_by_message.items():
        raise BadInput(message if len(hosts) == len(snapshots) else f"{message} (on {host_list(hosts)})")


def _without_limit(task: Task) -> list[str]:
    if is_placeholder(task):
        return []
    lookup = lookup_loader.get("ansible.builtin.inventory_hostnames", task.action._loader, task.templar)
    matched: list[str] = plain(lookup.run(plain(task.play.hosts), task.variables))
    return matched


def groups_by_host(task: Task) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for group, hosts in plain(task.variables["groups"]).items():
        for host in hosts:
            names.setdefault(host, []).append(group)
    return names


def _with_overrides(task: Task, inputs: list[HostInput], overrides: Json | None) -> list[HostInput]:
    if not overrides:
        return inputs
    groups = groups_by_host(task)
    return [(node, overlay(options, overrides, node.name, groups.get(node.name, ()))) for node, options in inputs]


def _from_reports(task: Task, snapshots: dict[str, HostSnapshot], overrides: Json | None) -> Gathered:
    found = saved.load(task.options.from_reports)
    asked = {host: snapshot.options for host, snapshot in snapshots.items() if snapshot.node is None}
    # One host's variables say nothing of another's, unless all hosts have them.
    common = _common([*asked.values()] or [task.options])
    inputs: list[HostInput] = [
        (node, _overlay(options, asked.get(name) or common)) for name, (node, options) in found.nodes.items()
    ]
    expected = list(dict.fromkeys([*found.inventory, *(host for host in snapshots if host != "localhost")]))
    inputs += [
        (Node(name, unreachable="no report of lockstep_from_reports holds it"), asked.get(name) or common)
        for name in expected
        if name not in found.nodes
    ]
    fleet = build_fleet(_with_overrides(task, inputs, overrides), time.time())
    fleet.notes += found.notes
    return Gathered(fleet, expected, from_reports=True, has_inventory=not found.nodes.keys().isdisjoint(snapshots))


def _common(options: list[Options]) -> Options:
    first = vars(options[0])
    return Options(**{name: value for name, value in first.items() if all(vars(o)[name] == value for o in options)})


def _overlay(saved_with: Options, asked: Options) -> Options:
    """The options of a saved node, overridden by those that this run sets."""
    defaults = Options()
    names = (name for name in NAMES if not VARIABLES[name].fixed_when_read)
    return replace(
        saved_with, **{name: vars(asked)[name] for name in names if vars(asked)[name] != vars(defaults)[name]}
    )
