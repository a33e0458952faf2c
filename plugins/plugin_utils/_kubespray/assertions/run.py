# SPDX-License-Identifier: GPL-3.0-or-later
"""Put a host through the assertions of the kubespray run that follows.

Most hosts of a fleet differ in little but their names. So the first host of each kind evaluates all assertions, and
the others only those that used a variable in which they differ from it.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from ansible import context as command

from ..._ansible_core.private import extra_variables
from ..._ansible_core.store import Store, once
from ..._model.assertion import Assertion
from ..._model.node import Machine
from ..checkout import Checkout
from ..document import read_text
from ..groups import CLUSTER, MEMBERS
from ..scope import Scope
from .evaluate import Answers, Context, Evaluation
from .tasks import Program, Reader, Step

_PLAYBOOKS = re.compile(r"\b(upgrade[-_]cluster|scale|cluster|facts|remove[-_]node|reset)(?:\.ya?ml)?[\"']?\s*$", re.M)
_OF_COMMAND = ("ansible_limit", "ansible_run_tags", "ansible_skip_tags")
_ARCHITECTURES = {"amd64": "x86_64", "arm64": "aarch64"}
_WHOLE_RUN = {"ansible_run_tags": ["all"], "ansible_skip_tags": []}


@dataclass(frozen=True)
class _Baseline:
    outcomes: dict[int, tuple[Assertion | None, Answers]]  # by position in the program
    fingerprints: dict[str, str]  # of the variables that were used


def assertions(
    checkout: Checkout, scope: Scope, variables: Mapping[str, Any], templar: Any, machine: Machine | None, gating: bool
) -> list[Assertion]:
    """Those that fail or cannot be checked, in the order of the run."""
    run = f"{checkout} {gating} {variables.get('ansible_inventory_sources')} {variables.get('ansible_play_name')}"
    with Store("assertions").exclusive():  # the other forks would only do the same work
        program = once(f"program {checkout}", partial(_read, checkout))
        plays = once(f"plays {run}", lambda: _plays(program, variables))
        host = str(variables["inventory_hostname"])
        member = {pattern: host == first for pattern, (hosts, first) in plays.items() if host in hosts}
        context = Context(
            scope,
            templar,
            variables,
            {**_facts(machine), **extra_variables(templar), **({} if gating else _WHOLE_RUN)},
            partial(_is_unknown, checkout.follows, gating),
            partial(_runs, member, variables if gating else _WHOLE_RUN),
        )
        baseline = once(f"baseline {run} {member}", lambda: _baseline(context, program))
    differing = {name for name, value in baseline.fingerprints.items() if context.fingerprint(name) != value}
    found = []
    for position, (outcome, answers) in baseline.outcomes.items():
        kept = {key: answer for key, answer in answers.items() if differing.isdisjoint(answer[1])}
        # A failure names the place of a variable, which may differ where its value does not.
        again = len(kept) < len(answers) or (outcome and outcome.message)
        step = program.assertions[position]
        own = Evaluation(context, program, step, position, kept).outcome() if again and not step.repeated else outcome
        found += [own] if own else []
    # A role may run more than once. It counts where it first fails.
    failed = {each.source: each for each in reversed(found) if each.message}
    return list({each.source: failed.get(each.source, each) for each in found}.values())


def _read(checkout: Checkout) -> Program:
    """Of the playbooks that follow on the command line or in a wrapper, or else of cluster.yml."""
    given = [str(name) for name in command.CLIARGS.get("args") or ()] if checkout.follows else []
    lines = [line for name in given for line in (read_text(name) or "").splitlines() if "import_playbook" in line]
    reader = Reader(checkout.directory)
    for name in dict.fromkeys(_PLAYBOOKS.findall("\n".join([*given, *lines]))) or ["cluster"]:
        places = (f"playbooks/{name.replace('-', '_')}.yml", f"{name}.yml")
        for path in [path for place in places if (path := Path(checkout.directory, place)).is_file()][:1]:
            reader.playbook(path, Step())
    return reader.program


def _baseline(context: Context, program: Program) -> _Baseline:
    outcomes = {}
    for position, step in enumerate(program.assertions):
        if context.runs(step):
            answers: Answers = {}
            outcomes[position] = Evaluation(context, program, step, position, answers).outcome(), answers
    used = {name for _, answers in outcomes.values() for _, names in answers.values() for name in names}
    return _Baseline(outcomes, {name: context.fingerprint(name) for name in used})


def _plays(program: Program, variables: Mapping[str, Any]) -> dict[str, tuple[set[str], str | None]]:
    """For each play's pattern, its hosts within the limit, and the one that takes the `run_once` tasks."""
    groups = {str(name): ["".join(host) for host in hosts] for name, hosts in variables["groups"].items()}
    limited = set(variables.get("ansible_play_hosts_all") or groups["all"])
    members = {host for name in (CLUSTER, *MEMBERS, *MEMBERS.values()) for host in groups.get(name, ())}
    plays = {}
    for pattern in sorted({step.hosts for step in program.assertions}):
        hosts = [host for host in _matching(pattern, groups) if host in limited]
        plays[pattern] = (set(hosts), next((host for host in hosts if host in members), None))
    return plays


def _matching(pattern: str, groups: Mapping[str, list[str]]) -> list[str]:
    """Ansible's own matching would warn of each group that the inventory lacks."""
    hosts: list[str] = []
    for sign, name, first in re.findall(r"([!&]?)([\w-]+)(\[0\])?", pattern):
        named = groups.get(name, [])[: 1 if first else None]
        chosen = set(named)
        hosts = [host for host in hosts if (host in chosen) == (sign == "&")] if sign else hosts + named
    return hosts


def _runs(member: Mapping[str, bool], options: Mapping[str, Any], step: Step) -> bool:
    if step.hosts not in member or (step.run_once and not member[step.hosts]):
        return False
    only, skip = set(options.get("ansible_run_tags") or ["all"]), set(options.get("ansible_skip_tags") or ())
    return all(
        tags.isdisjoint(skip) and not (tags if "never" in tags else tags | {"all"}).isdisjoint(only | {"always"})
        for tags in (step.tags, *step.include_tags)
    )


def _facts(machine: Machine | None) -> dict[str, str]:
    if machine is None:
        return {}
    # Text from a node is never templated.
    facts = {"ansible_kernel": machine.kernel, "ansible_architecture": _ARCHITECTURES.get(machine.arch, machine.arch)}
    return {name: value for name, value in facts.items() if re.fullmatch(r"[\w.+~-]+", value)}


def _is_unknown(follows: bool, gating: bool, name: str) -> bool:
    if name in ("ansible_version", "lookup env"):  # a separate run may have another virtualenv and environment
        return not follows
    if name in _OF_COMMAND:
        return not gating
    # Cached facts may be stale. Other lookups may write a file, as `password` does, or run a command.
    return name.startswith(("ansible_", "lookup ")) and name not in ("lookup varnames", "lookup inventory_hostnames")
