# SPDX-License-Identifier: GPL-3.0-or-later
"""Which rows of the table of release faults a host would meet."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from .._base import imageref
from .._base import version as _version
from .._base.version import Version
from .._data import kubeadm as releases
from .._data.faults import HELPERS, UNDECIDED, Fault, decide, table, within
from .._fixes.diagnostic import Diagnostic, Skip
from .._model.faults import Observation
from .._model.fleet import Host
from .._policy.kubeadm_step import steps

NOT_COLLECTED = Skip("the saved report was written before these facts were collected")


def known_faults(host: Host, check: str | None = None) -> Iterator[Diagnostic | Skip]:
    versions, skipped = _versions(host), False
    for fault in table().faults:
        if fault.check == check and (verdict := _verdict(host, fault, versions)):
            if isinstance(verdict, Skip):
                skipped = True
            else:
                yield verdict
    if skipped:
        yield NOT_COLLECTED


def _versions(host: Host) -> dict[str, Version | None]:
    """The releases that the host will run. A program that it lacks is left out, and None is an unknown version."""
    node, runtime = host.node, host.node.next_runtime or host.node.runtime
    named = {"kubernetes": host.wanted.target}
    if node.kubespray:  # it installs its own runtime and helper programs, so its rows ask its variables
        named["kubespray"] = _version.parse(node.kubespray.release)
    elif runtime:
        named[runtime.name] = _version.parse(runtime.version)  # runtime-unsupported reports an unknown one
    helpers = {} if node.kubespray else dict.fromkeys(HELPERS) if node.helpers is None else node.helpers
    return {name: version for name, version in named.items() if version} | {
        name: _version.parse(text) for name, text in helpers.items()
    }


@dataclass
class _Observations:
    """Gives a condition the answers that were saved, and notes which it used."""

    _saved: dict[str, Observation] | None
    _used: list[Observation | None] = field(default_factory=list)

    def __getitem__(self, name: str) -> Any:
        observation = (self._saved or {}).get(name)
        self._used.append(observation)
        return UNDECIDED if observation is None or observation.holds is None else observation.holds


def _verdict(host: Host, fault: Fault, versions: dict[str, Version | None]) -> Diagnostic | Skip | None:
    node = host.node
    if not all(
        name in versions and (not versions[name] or within(versions[name], *ranges))
        for name, ranges in fault.releases.items()
    ):
        return None
    variables, files = _Observations(node.kubespray.faults if node.kubespray else None), _Observations(node.fault_files)
    by_variables = variables[fault.id] if fault.variables else True
    if by_variables is False:
        return None
    by_facts = decide(fault.when, lambda name: files if name == "files" else FACTS[name](host))
    if by_facts is False:
        return None
    used, unversioned = [*variables._used, *files._used], [name for name in fault.releases if not versions[name]]
    if None in used or (unversioned and node.helpers is None):
        return NOT_COLLECTED
    summary = fault.summary.format_map({name: version or "" for name, version in versions.items()})
    summary, remedy = " ".join(summary.split()), f"{fault.remedy} See {fault.source}"
    source = next((each.source for each in used if each and each.source), None)
    if by_variables is True and by_facts and not unversioned:
        found = str(versions[next(iter(fault.releases))])
        return Diagnostic(fault.severity, summary, remedy, found=found, source=source, subject=fault.id)
    if fault.severity != "blocker":
        return None
    lacking = (
        f"{unversioned[0]} does not report its version"
        if unversioned
        else "a file or a fact could not be read"
        if by_variables is True
        else "a variable cannot be evaluated"
    )
    summary = f"{lacking}, so this known fault cannot be ruled out: {summary}"
    return Diagnostic(
        "unknown", summary, f"Check this by hand. If it applies: {remedy}", source=source, subject=fault.id
    )


def _kubelet_flags(host: Host) -> dict[str, str | None]:
    node = host.node
    given = node.kubeadm.given.extra_args.get("kubelet", []) if node.kubeadm.given and not node.kubeadm.joined else []
    return {flag.name: flag.value for flag in [*given, *(node.kubelet.flags if node.kubelet else [])]}


def _etcd_stays(host: Host) -> bool:
    """Whether kubeadm will upgrade etcd to the version that it has."""
    planned = steps(host).values()
    if planned and all("etcd" in step.leaves for step in planned):
        return False
    etcd, config, target = host.node.kubeadm.pod("etcd"), host.cluster.config, host.wanted.target
    image = imageref.parse(etcd.image.value) if etcd and etcd.image else None
    release = releases.release(target) if target else None
    if image is None or release is None:
        return False
    return image.tag == (config.etcd_tag.value if config and config.etcd_tag else release.etcd)


# The names that a row's `when` may use, besides `files`.
FACTS: dict[str, Callable[[Host], Any]] = {
    "host": lambda host: host,
    "node": lambda host: host.node,
    "cluster": lambda host: host.cluster,
    "control_plane": lambda host: host.node.role == "control_plane",
    "joined": lambda host: host.node.kubeadm.joined,
    "initializing": lambda host: (
        host.node.role == "control_plane" and not host.node.kubeadm.joined and host.cluster.version is None
    ),
    "upgrading": lambda host: (
        host.node.kubeadm.joined
        and host.wanted.target is not None
        and not host.wanted.target
        == host.kubelet_version
        == host.cluster.api_servers.get(host.name, host.wanted.target)
    ),
    "kubelet_flags": _kubelet_flags,
    "kubelet_gates": lambda host: (
        {gate.name: gate.enabled for gate in host.node.kubelet.gates} if host.node.kubelet else {}
    ),
    "etcd_stays": _etcd_stays,
}
