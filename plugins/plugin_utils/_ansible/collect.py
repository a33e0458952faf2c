# SPDX-License-Identifier: GPL-3.0-or-later
"""Read and probe one host, and keep the result for the tasks that see the whole fleet."""

from __future__ import annotations

import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from ansible.errors import AnsibleConnectionFailure

from ...module_utils._common._process import NodeError
from ...module_utils._common._serve import describe_bug, frames
from ...module_utils._host._fs import Record
from .._ansible_core.store import Key
from .._base.errors import BadInput, present
from .._base.secrets import mask
from .._kubespray.inventory import NodeAccess, read_kubespray
from .._model.evidence import Evidence
from .._model.files import Files
from .._model.fleet import Host
from .._model.node import Node
from .._model.options import Options
from .._policy.probes import all as probes
from .._policy.probes import packages
from .._read import round_trips
from .._read.node import read_node
from .._read.probes import with_probes
from . import operations
from .task import Json, Task, plain

if TYPE_CHECKING:
    from ...module_utils._common._protocol import ProbeReply, ProbeRequest

T = TypeVar("T")

NEEDS_ROOT = "reading it needs root, so run with --become or set ansible_become"


@dataclass(frozen=True)
class HostSnapshot:
    node: Node | None = None  # None with lockstep_from_reports, and after bad input
    options: Options = field(default_factory=Options)
    bad_input: str | None = None


SNAPSHOT = Key[HostSnapshot]("snapshot")
_EVIDENCE = Key[tuple[dict[str, Record], dict[str, Json], bool]]("evidence")  # files, answers, and whether in process
_QUESTIONS = Key[tuple[Host, probes.Needs]]("questions")
_RETRY_AFTER = Key[float]("retry-after")


def read(task: Task) -> tuple[Node, Evidence]:
    """Raises BadInput, NodeError or AnsibleConnectionFailure."""
    options = task.options
    collect = partial(operations.collect, task)
    evidence = round_trips.of_local_tree(options) if task.in_process else round_trips.first_round_trip(collect, options)
    if evidence.files.get("/").kind != "directory":
        raise NodeError(f"lockstep_root, {options.root}, is not a directory that can be read")
    try:
        node = fetch_until_complete(task, evidence, lambda: read_node(task.host, evidence, options, task.groups))
    except (BadInput, NodeError, AnsibleConnectionFailure):
        raise
    except Exception as error:  # a bug that one host triggers must not prevent the verdict on the others
        task.show_frames(frames(error))
        raise NodeError(f"lockstep.k8s met something it did not expect ({describe_bug(error)})") from None
    if evidence.live and evidence.ask("uid") != 0 and (node.role or evidence.files.exists("/etc/kubernetes")):
        raise NodeError(NEEDS_ROOT)
    if node.role:
        gather = partial(_gather_facts, task) if evidence.live else None
        access = NodeAccess(evidence, partial(fetch_until_complete, task, evidence), gather)
        node = replace(node, kubespray=read_kubespray(task.variables, task.templar, node, options, access))
    return node, evidence


def _gather_facts(task: Task) -> Json:
    """Only for an inventory whose variables use a fact that the evidence does not hold."""
    subset = {"gather_subset": ["!all", "network", "hardware"]}
    result = task.action._execute_module("ansible.builtin.setup", subset, task_vars=task.variables)
    facts: Json = plain(result.get("ansible_facts") or {})
    return facts


def fetch_until_complete(task: Task, evidence: Evidence, interpret: Callable[[], T]) -> T:
    return round_trips.fetch_until_complete(evidence, partial(operations.collect, task), task.options.root, interpret)


def read_and_keep(task: Task) -> Node:
    """Like `read`, but the result or the error is also stored for the tasks that see the whole fleet."""
    try:
        node, evidence = read(task)
    except BadInput as error:
        task.store.put(SNAPSHOT, HostSnapshot(bad_input=str(error)), task.host)
        raise
    except (NodeError, AnsibleConnectionFailure) as error:
        unread = Node(task.host, read_at=time.time(), unreachable=_without_host(str(error), task))
        task.store.put(SNAPSHOT, HostSnapshot(unread, task.options), task.host)
        raise
    keep(task, node, evidence)
    return node


def keep(task: Task, node: Node, evidence: Evidence) -> None:
    task.store.put(SNAPSHOT, HostSnapshot(node, task.options), task.host)
    task.store.put(_EVIDENCE, (evidence.files.records, evidence.answers, task.in_process), task.host)


def kept_evidence(task: Task, host: Host) -> Evidence:
    records, answers, in_process = present(task.store.get(_EVIDENCE, host.name))
    files = Files.of_tree(host.options.root) if in_process else Files({})
    files.add(records)
    return Evidence(files, host.node.live, answers, host.options.versions)


def plan_probes(task: Task, hosts: Collection[Host]) -> Json:
    """Work out what each host must ask. Return how many `hosts` have a question, and whether to ask `again` then."""
    task.store.clear(_QUESTIONS)
    first: dict[Host, probes.Needs] = {
        host: {"packages": packages.needs(host)} for host in hosts if packages.decide_route(host)
    }
    asking = first or {host: needs for host in hosts if (needs := probes.needs(host))}
    for host, needs in asking.items():
        task.store.put(_QUESTIONS, (alone(host), needs), host.name)
    return {"hosts": len(asking), "again": bool(first)}


def probe_and_keep(task: Task) -> None:
    if asked := task.store.get(_QUESTIONS, task.host):
        host, needs = asked
        evidence = kept_evidence(task, host)
        try:
            keep(task, probe_for(task, host, evidence, needs), evidence)
        except (NodeError, AnsibleConnectionFailure) as error:
            keep(task, replace(host.node, unreachable=f"its probes were cut off: {mask(str(error))}"), evidence)


def alone(host: Host) -> Host:
    """A host without the rest of its cluster, which its fork need not load."""
    return replace(host, cluster=replace(host.cluster, hosts=[], admin=None, api=None, left_out=[], at_steps=[]))


def read_again(task: Task, host: Host) -> tuple[Host, Evidence]:
    """The host as it is now, with what its probes learned before."""
    probed = kept_evidence(task, host).answers.get("probe", {})
    node, evidence = read(task)
    evidence.answers["probe"] = probed
    return replace(host, node=with_probes(node, probed)), evidence


def probe(task: Task, evidence: Evidence, build_request: Callable[[], ProbeRequest]) -> ProbeReply:
    """Ask registries and package sources from the node. A registry's Retry-After holds back every host."""
    request = fetch_until_complete(task, evidence, build_request)
    if "images" in request and (task.store.get(_RETRY_AFTER) or 0) > time.time():
        request["images"]["held_back"] = True
    replies: ProbeReply = operations.probe(task, request) if request else {}
    if "images" in replies and (wait := replies["images"].get("retry_after")):
        task.store.put(_RETRY_AFTER, time.time() + wait)
    return replies


def probe_for(task: Task, host: Host, evidence: Evidence, needs: probes.Needs) -> Node:
    replies = probe(task, evidence, lambda: probes.request(host, evidence, needs))
    evidence.answers["probe"] = {**evidence.answers.get("probe", {}), **replies}
    return with_probes(host.node, evidence.answers["probe"])


def _without_host(message: str, task: Task) -> str:
    """Hosts that fail alike share one finding."""
    text = " ".join(mask(message).split())[-400:]
    address = task.variables.get("ansible_host") or task.host
    return text.replace(f"host {address} ", "the host ").replace(f"hostname {address}:", "the host name:")
