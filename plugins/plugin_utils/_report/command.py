# SPDX-License-Identifier: GPL-3.0-or-later
"""The command that previews one finding's repair, whole, so that it can be pasted into a shell."""

from __future__ import annotations

import json
import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from .._base.shapes import Json
from .._judge.judge import Finding, Judgement
from .._model.fleet import Host
from .._plan import selection
from .._policy.wanted import is_bare_minor
from .printable import is_harmless

_PLAIN_HOST = re.compile(r"\w[\w.-]*", re.ASCII)
_PLAIN_VALUE = re.compile(r"[\w@%+:,./-]*", re.ASCII)
_MOST_IN_A_LIMIT = 12


@dataclass(frozen=True)
class Invocation:
    """How the run was started, without secrets and without the options that would change what the command does."""

    directory: str | None = None
    environment: dict[str, str] = field(default_factory=dict)
    options: list[tuple[str, ...]] = field(default_factory=list)  # inventory, connection, become and vault
    variables: list[tuple[str, Any] | str] = field(default_factory=list)  # each -e in order: a variable, or a file
    withheld: list[str] = field(default_factory=list)  # what the user has to add
    # The --limit and host pattern that choose this run's hosts. None where saved reports chose them.
    scope: tuple[str | None, str] | None = None
    # A host's lockstep_* values that the inventory and `variables` would not give it, such as a play's.
    unsaid: Callable[[Host], Json] = lambda host: {}


class Commands:
    def __init__(self, judgement: Judgement, invocation: Invocation) -> None:
        self._invocation = invocation
        self._hosts = judgement.fleet.hosts
        self._repairable: dict[str, list[Finding]] = defaultdict(list)
        for seen in judgement.findings:
            if seen.diagnostic.fix and not seen.waiver:
                self._repairable[seen.host.name].append(seen)

    def of(self, finding: Sequence[Finding]) -> Json:
        """`finding` holds each host's part of one finding in the report."""
        invocation = self._invocation
        checks = {
            seen.host.name: selection.repaired_together(seen, self._repairable[seen.host.name]) for seen in finding
        }
        hosts = _with_companions(finding)
        limit, pattern = _limit(hosts), "all"
        if len(hosts) > _MOST_IN_A_LIMIT and invocation.scope:
            hosts, (limit, pattern) = {host.name: host for host in self._hosts}, invocation.scope

        pinned = self._pinned(hosts.values())
        pinned["lockstep_fix"] = self._fix(checks, hosts)
        if any(map(selection.drains, finding)):
            pinned["lockstep_drain"] = dict.fromkeys(hosts, True)
        if pattern != "all":
            pinned["lockstep_hosts"] = dict.fromkeys(hosts, pattern)
        secret = [name for name, values in pinned.items() if not all(is_harmless(name, v) for v in values.values())]

        start = [f"cd {shlex.quote(invocation.directory)} &&"] if invocation.directory else []
        start += [f"{name}={shlex.quote(value)}" for name, value in invocation.environment.items()]
        options = [
            *invocation.options,
            *([("--limit", limit)] if limit else []),
            *(_extra(given) for given in invocation.variables if isinstance(given, str) or given[0] not in pinned),
            *(_extra((name, _by_host(values))) for name, values in pinned.items() if name not in secret),
        ]
        own = {id(seen) for seen in finding}
        others = (seen for host in checks for seen in self._repairable[host] if id(seen) not in own and seen.counts)
        return {
            "parts": [*start, "ansible-playbook lockstep.k8s.reconcile", *map(shlex.join, options), "--check --diff"],
            "withheld": list(dict.fromkeys([*invocation.withheld, *secret])),
            "also_repairs": sorted({seen.check.id for seen in others if seen.check.id in checks[seen.host.name]}),
        }

    def _pinned(self, hosts: Collection[Host]) -> dict[str, Json]:
        """By variable, then by host. `-e` outranks the inventory, so what one host needs is given for all."""
        unsaid = {host: self._invocation.unsaid(host) for host in hosts}
        pinned = {
            name: {host.name: values.get(name, selection.variable(host, name)) for host, values in unsaid.items()}
            for name in sorted({name for values in unsaid.values() for name in values})
        }
        # The target may come from kubespray or from a host that is left out, and only an audit assumes a patch.
        targets = {host.name: _target(host) for host in hosts if host.node.role}
        if any(targets.values()):
            pinned["lockstep_target_version"] = targets
        return pinned

    def _fix(self, checks: dict[str, list[str]], hosts: Collection[str]) -> Json:
        """A host that is only read gets an empty lockstep_fix, if it has a finding of the same check."""
        named = {check for some in checks.values() for check in some}
        bystanders = (host for host in hosts if host not in checks)
        spared = (host for host in bystanders if any(seen.check.id in named for seen in self._repairable[host]))
        return {**{host: ",".join(some) for host, some in checks.items()}, **dict.fromkeys(spared, "")}


def _with_companions(finding: Sequence[Finding]) -> dict[str, Host]:
    """The finding's hosts, and those without which reconcile would not see it as this run did."""
    clusters = dict.fromkeys(seen.host.cluster for seen in finding)
    whole = finding[0].check.scope == "cluster"
    companions = [host for one in clusters for host in one.hosts if whole or _describes_the_cluster(host)]
    return {host.name: host for host in (*companions, *(seen.host for seen in finding))}


def _describes_the_cluster(host: Host) -> bool:
    return host.node.role == "control_plane" or host is host.cluster.admin or host.node.kubeadm.given is not None


def _target(host: Host) -> str | None:
    given = host.options.target_version
    if given and not is_bare_minor(given):
        return given
    return str(host.wanted.target) if host.wanted.target else None


def _limit(names: Collection[str]) -> str | None:
    """A name that a pattern would misread is given as a regular expression."""
    odd = {name: "~" + re.escape(name).replace(",", r"\x2c") + "$" for name in names if not _PLAIN_HOST.fullmatch(name)}
    # With no comma, Ansible would split at colons.
    return ",".join(odd.get(name, name) for name in names) + ("," if odd else "")


def _by_host(values: Json) -> Any:
    """One value, or a template that gives each host its own."""
    values = {host: "" if value is None else value for host, value in values.items()}
    texts = {host: json.dumps(value, ensure_ascii=False) for host, value in values.items()}
    usual = Counter(texts.values()).most_common(1)[0][0]
    others = {host: values[host] for host, text in texts.items() if text != usual}
    if not others:
        return json.loads(usual)
    shapes = {v.replace(host, "{{ inventory_hostname }}") if isinstance(v, str) else None for host, v in values.items()}
    if len(shapes) == 1 and None not in shapes:
        return shapes.pop()
    return f"{{{{ {json.dumps(others, ensure_ascii=False)}.get(inventory_hostname, {usual}) }}}}"


def _extra(given: tuple[str, Any] | str) -> tuple[str, ...]:
    if isinstance(given, str):
        return ("-e", f"@{given}")
    name, value = given
    text = json.dumps(value) if isinstance(value, int) else value
    if isinstance(text, str) and _PLAIN_VALUE.fullmatch(text):
        return ("-e", f"{name}={text}")
    return ("-e", json.dumps({name: value}))  # key=value would be cut at a space
