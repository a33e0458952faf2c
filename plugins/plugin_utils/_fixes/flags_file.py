# SPDX-License-Identifier: GPL-3.0-or-later
"""Put kubeadm-flags.env into the one form that kubeadm reads, with the flags that the kubelet has today."""

from __future__ import annotations

from dataclasses import dataclass

from .._base import endpoint
from .._base.errors import CannotRepair
from .._data import components
from .._data.facts import holds
from .._formats.systemd import envfile
from .._formats.systemd.edit_flags import is_plain
from .._formats.systemd.traced import Traced
from .._model.kubelet import ENDPOINT_FLAG, FLAGS_FILE, KUBEADM_VARIABLE, Kubelet
from .._read.kubelet.kubeadm_flags import Pair, as_systemd_reads
from .._read.kubelet.kubelet_pending import by_name
from . import kubelet_files
from .change_set import ChangeSet
from .kubelet_files import kubelet_of


@dataclass(frozen=True)
class MendFlagsFile:
    def apply(self, change_set: ChangeSet) -> None:
        kubelet = kubelet_of(change_set)
        state = kubelet.flags_file
        if state.rejected or state.garbled:
            pairs = _lost_flags(change_set, kubelet) if state.missing else _written_flags(change_set)
            edits = {FLAGS_FILE: f'{KUBEADM_VARIABLE}="{" ".join(map(_word, pairs))}"\n'.encode()}
            change = f"write {FLAGS_FILE} in the form that kubeadm reads"
            if state.named:
                kubelet_files.edit(change_set, edits, change)
            else:
                change_set.edit(edits, change)
        kubelet_files.fill_empty_flags_file(change_set)


def _word(pair: Pair) -> str:
    name, value = pair
    if value is None and components.kubelet_flag_types().get(name or "", "bool") == "bool":
        value = "true"
    if name is None or value is None:
        raise CannotRepair(f"{FLAGS_FILE} has an argument that is no flag, or a flag without its value: fix it by hand")
    if not is_plain(f"{name}={value}"):
        raise CannotRepair(f"--{name} needs quotes, which kubeadm cannot read: move it to KUBELET_EXTRA_ARGS")
    return f"--{name}={value}"


def _written_flags(change_set: ChangeSet) -> list[Pair]:
    entry = change_set.files.get(FLAGS_FILE)
    if entry.problem:
        raise CannotRepair(entry.problem.message)
    file = Traced.of_file(FLAGS_FILE, entry.data)
    names = {each.name for each in envfile.assignments(file)}
    if names - {KUBEADM_VARIABLE}:
        # A rewrite would lose the other variable, or would activate flags that systemd has ignored so far.
        raise CannotRepair(f"{FLAGS_FILE} sets something other than {KUBEADM_VARIABLE}: fix it by hand")
    return as_systemd_reads(file)


def _lost_flags(change_set: ChangeSet, kubelet: Kubelet) -> list[Pair]:
    """The flags that the running kubelet got from the missing file, or else the socket that kubeadm would write."""
    if kubelet.running and kubelet.flags_file.named:
        on_disk = by_name(kubelet.args)
        running = by_name(change_set.original.ask("service", "kubelet")["argv"][1:])
        if lost := [(name, value) for name, values in running.items() if name not in on_disk for value in values]:
            return list(lost)
    version = change_set.host.kubelet_version
    if kubelet.endpoint and kubelet.endpoint.source:
        return [] if kubelet.instance else [(ENDPOINT_FLAG, endpoint.with_scheme(kubelet.endpoint.value))]
    runtime = change_set.node.runtime
    if holds("kubelet", "reads_endpoint_from_config", version) and runtime and runtime.name == "containerd":
        return [(ENDPOINT_FLAG, endpoint.DEFAULT)]
    raise CannotRepair(f"nothing on this host shows which runtime {FLAGS_FILE} named: restore the file by hand")
