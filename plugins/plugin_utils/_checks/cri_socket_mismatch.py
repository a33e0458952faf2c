# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `cri-socket-mismatch`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ...module_utils._cluster._kube import SOCKET_ANNOTATION
from .._base import endpoint as _endpoint
from .._data.facts import holds
from .._fixes.cri_socket import SetCriSocket, upgrade_loses_socket
from .._fixes.diagnostic import ON_A_TREE, Diagnostic
from .._fixes.kubelet_files import SOCKET_KEY
from .._model.base import Setting, Source
from .._model.fleet import Host
from .._model.kubelet import ENDPOINT_FLAG, FLAGS_FILE, INSTANCE_CONFIG, Kubelet
from .._policy.kubelet_steps import flags_file_edit, is_upgraded_by_kubeadm, visible_kubelet
from .._read.kubelet.kubelet import uses_dockershim
from ._api import node_name
from ._kubespray import WithKubespray
from ._needs import KUBELET_UNIT, VALID_KUBELET_FILES
from ._registry import Repair, Verdicts, check

_NODE = Source(f"Node annotation {SOCKET_ANNOTATION}")


@check(
    "cri-socket-mismatch",
    severities=("blocker", "warning", "unknown"),
    partly_needs=(KUBELET_UNIT, VALID_KUBELET_FILES),
    repair=Repair(),
    role="kubelet_config",
    kubespray=WithKubespray("container_manager and cri_socket"),
)
def cri_socket_mismatch(host: Host) -> Verdicts:
    """The kubelet's CRI socket, kubeadm's record of it and the sockets on the host disagree.

    kubeadm pulls images through the socket that it recorded, and from 1.34 writes that socket into the kubelet's
    config. With no record and several sockets, it refuses to guess.

    The record is `instance-config.yaml`, or where that is absent the Node's annotation. Before `init` or `join` it is
    `criSocket` in `lockstep_kubeadm_config`. A stale annotation on a worker is only a warning for the upgrade to 1.34,
    which drops it unread.

    Fix: reconcile sets the record to the socket that the kubelet uses. It changes the kubelet's own socket only if no
    installed runtime serves it, and then takes the recorded socket, or the only one on the host. If the kubelet and the
    record agree on an unusual socket, somebody chose it, and it stays.

    Quiet: the names differ only by `/var/run` against `/run`, or by a missing `unix://`.
    """
    node, kubelet = host.node, visible_kubelet(host)
    if not node.live:
        yield ON_A_TREE
    if not node.kubeadm.joined and node.role != "etcd":
        yield from _before_joining(host)
        return
    if kubelet is None or kubelet.problem:
        return
    lost_its_flags = node.kubeadm.joined and kubelet.flags_file.named and kubelet.flags_file.missing
    if not lost_its_flags and (
        diagnostic := _of_the_kubelet(host, kubelet) or next(_of_the_record(host, kubelet), None)
    ):
        yield diagnostic


def _before_joining(host: Host) -> Iterator[Diagnostic]:
    node, sockets = host.node, host.node.sockets
    given = node.kubeadm.given.cri_socket if node.kubeadm.given else None
    if not sockets or node.kubespray:  # kubespray always names the socket
        return
    if given is None and len(sockets) > 1:
        summary = "kubeadm would find several CRI sockets, and its configuration names none"
        remedy = "Set nodeRegistration.criSocket in kubeadm's file and name that file in lockstep_kubeadm_config."
        yield Diagnostic("blocker", summary, remedy, found=", ".join(sockets))
    elif given and _endpoint.is_usual(given.value) and not any(_endpoint.same(given.value, each) for each in sockets):
        remedy = "Correct nodeRegistration.criSocket, or start the runtime that it names."
        summary = f"kubeadm is told to use {given.value}, which does not exist"
        yield Diagnostic("blocker", summary, remedy, given.value, ", ".join(sockets), given.source)


def _in_use(host: Host, kubelet: Kubelet) -> str | None:
    minor_version = host.kubelet_version.minor_version if host.kubelet_version else None
    if kubelet.endpoint is None:
        return _endpoint.DOCKERSHIM if uses_dockershim(kubelet.flags, minor_version) else None
    return _endpoint.with_scheme(kubelet.endpoint.value)


def _records(host: Host, kubelet: Kubelet) -> Iterator[Setting]:
    """The records of the socket that the next kubeadm reads."""
    api, version = host.node.kubeadm.api, host.wanted.target or host.cluster.version
    if kubelet.instance and kubelet.instance.endpoint:
        yield kubelet.instance.endpoint
    superseded = kubelet.instance and (version is None or holds("kubeadm", "reads_instance_config", version))
    if api and api.own_node and api.own_node.cri_socket and not superseded:
        yield Setting(api.own_node.cri_socket, _NODE)
    edit = flags_file_edit(host, host.wanted.target)
    if edit and edit.into_instance_config and kubelet.flags_file.named and kubelet.flags_file.endpoint:
        yield kubelet.flags_file.endpoint


def _of_the_kubelet(host: Host, kubelet: Kubelet) -> Diagnostic | None:
    node, endpoint, runtime = host.node, kubelet.endpoint, host.node.runtime
    if endpoint is None:
        return None
    served = runtime.endpoint if runtime else None
    is_other_socket = served is not None and not _endpoint.same(served, endpoint.value)
    if not (kubelet.socket_exists is False if node.live else is_other_socket and _endpoint.is_usual(endpoint.value)):
        return None
    if runtime and not is_other_socket and (runtime.silence or not runtime.usable):
        return None  # the runtime's own checks say why it is down
    sockets = node.sockets if node.sockets is not None else [served or ""]
    recorded = [
        record.value for record in _records(host, kubelet) if any(_endpoint.same(record.value, s) for s in sockets)
    ]
    alone = served if is_other_socket and len(sockets) == 1 and _endpoint.same(sockets[0], served or "") else None
    # A socket of its own that kubeadm was given too is not a mistake: a proxy in front of the runtime may be down.
    on_record = (each.value for each in _records(host, kubelet) if each != kubelet.flags_file.endpoint)
    chosen = not _endpoint.is_usual(endpoint.value) and any(_endpoint.same(each, endpoint.value) for each in on_record)
    right = (recorded[0] if recorded else alone) if is_other_socket and not chosen else None
    return Diagnostic(
        "blocker",
        f"the kubelet's CRI socket is {endpoint.value}, which no runtime on the host serves",
        f"Start that runtime, or give the kubelet the right socket (--{ENDPOINT_FLAG} or {SOCKET_KEY}).",
        found=endpoint.value,
        expected=", ".join(sockets) or None,
        source=endpoint.source,
        fix=SetCriSocket(_endpoint.with_scheme(right)) if right else None,
        blocks_restart_of="kubelet",
    )


def _of_the_record(host: Host, kubelet: Kubelet) -> Iterator[Diagnostic]:
    in_use, instance = _in_use(host, kubelet), kubelet.instance
    if in_use is None or not host.node.kubeadm.joined:
        return

    def blocker(summary: str, source: Source | None, found: str | None = None) -> Diagnostic:
        return Diagnostic(
            "blocker", summary, _remedy(host, source, in_use), found, in_use, source, SetCriSocket(in_use)
        )

    if instance and instance.problem:
        diagnostic = blocker(instance.problem.message, instance.problem.source)
        yield diagnostic if instance.problem.certain else replace(diagnostic, severity="unknown", fix=None)
    for record in _records(host, kubelet):
        if not _endpoint.same(record.value, in_use):
            summary = f"kubeadm has {record.value} on record, but the kubelet uses {in_use}"
            diagnostic = blocker(summary, record.source, record.value)
            yield (
                replace(diagnostic, severity="warning") if _upgrade_drops(host, kubelet, record, in_use) else diagnostic
            )
    if upgrade_loses_socket(host):
        yield blocker(f"the upgrade would clear {SOCKET_KEY}, since no flag names the socket", Source(FLAGS_FILE))
    if not any(_records(host, kubelet)) or (not instance and _lacks_annotation(host)):
        yield from _with_no_record(host, kubelet, in_use)


def _upgrade_drops(host: Host, kubelet: Kubelet, record: Setting, in_use: str) -> bool:
    """A worker's upgrade pulls nothing, and the one that writes instance-config.yaml takes the flag's socket."""
    edit, flag = flags_file_edit(host, host.wanted.target), kubelet.flags_file.endpoint
    takes_the_flag = edit and edit.into_instance_config and flag and _endpoint.same(flag.value, in_use)
    return bool(takes_the_flag) and record.source == _NODE and host.node.role == "worker"


def _lacks_annotation(host: Host) -> bool:
    api, version = host.node.kubeadm.api, host.wanted.target or host.cluster.version
    needed = is_upgraded_by_kubeadm(host) and holds("kubeadm", "needs_socket_annotation", version)
    return needed and api is not None and api.own_node is not None and not api.own_node.cri_socket


def _with_no_record(host: Host, kubelet: Kubelet, in_use: str) -> Iterator[Diagnostic]:
    source = Source(INSTANCE_CONFIG) if kubelet.instance else _NODE
    api = host.node.kubeadm.api
    from_config = kubelet.endpoint and kubelet.endpoint.source and kubelet.endpoint.source.file == kubelet.config_file
    if kubelet.instance is None and _lacks_annotation(host):
        summary = "kubeadm has no CRI socket on record for this node, and stops with an error"
    elif len(host.node.sockets or ()) > 1 and (kubelet.instance or (api and api.own_node)):
        summary = "kubeadm has no CRI socket on record for this node, and would find several"
    elif kubelet.instance and from_config and not _endpoint.same(in_use, _endpoint.DEFAULT):
        summary = f"kubeadm's record of the CRI socket is empty, and an upgrade would clear {SOCKET_KEY} too"
    else:
        return
    yield Diagnostic(
        "blocker", summary, _remedy(host, source, in_use), expected=in_use, source=source, fix=SetCriSocket(in_use)
    )


def _remedy(host: Host, source: Source | None, endpoint: str) -> str:
    if source == _NODE:
        return f"Run `kubectl annotate --overwrite node {node_name(host)} {SOCKET_ANNOTATION}={endpoint}`."
    if source and source.file == FLAGS_FILE:
        return f"Put --{ENDPOINT_FLAG}={endpoint} into that file."
    return f"Write `{SOCKET_KEY}: {endpoint}` there."
