# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `kubeadm-flags-unreadable`."""

from __future__ import annotations

from .._data import components
from .._data.facts import holds
from .._fixes.diagnostic import Diagnostic, Service, Severity
from .._fixes.flags_file import MendFlagsFile
from .._model.base import Source
from .._model.fleet import Host
from .._model.kubelet import ENDPOINT_FLAG, FLAGS_FILE, KUBEADM_VARIABLE, Kubelet
from .._policy.kubelet_steps import fails_on_empty_flags_file, flags_file_edit
from ._needs import KUBELET_UNIT
from ._registry import Repair, Verdicts, check

_FORM = f'Write the file as the single line {KUBEADM_VARIABLE}="--name=value --name=value", with no comment.'


@check(
    "kubeadm-flags-unreadable",
    severities=("blocker", "warning", "info", "unknown"),
    needs=(KUBELET_UNIT,),
    repair=Repair(order=30),  # before the repairs that edit the same file
    role="kubelet_config",
    later_steps=True,
)
def kubeadm_flags_unreadable(host: Host) -> Verdicts:
    """`kubeadm-flags.env` is missing on a joined node, or is in a form that the target's kubeadm rejects or garbles.

    The upgrades to 1.34 and 1.35 rewrite this file with a parser that understands only one line of `--name=value`
    arguments. They stop on a comment above that line or on an empty list, and turn other forms into flags that the
    kubelet rejects. Without the file, the kubelet loses its runtime and its node's name at the next restart.

    If the target's kubeadm does not read the file, a wrong form is reported as info.

    Fix: reconcile rewrites the file as one line, with the flags that the kubelet has today. If there are none, it adds
    `--container-runtime-endpoint` with the kubelet's current socket.

    Quiet: before 1.11 there was no such file; on a kubespray worker, nothing reads it.
    """
    kubelet, version = host.node.kubelet, host.cluster.version or host.kubelet_version
    if (
        kubelet is None
        or not host.node.kubeadm.joined
        or (version and not holds("kubeadm", "writes_flags_file", version))
    ):
        return
    state, target = kubelet.flags_file, host.wanted.target
    edit = flags_file_edit(host, target)
    if not (state.named or edit):
        return
    if state.rejected and not state.rejected.certain:
        if not (kubelet.problem and kubelet.problem.source == state.rejected.source):
            yield Diagnostic("unknown", state.rejected.message, "Run with --become.", source=state.rejected.source)
    elif state.missing:
        remedy = f"Restore it from a backup or from a similar node, with this node's own name and address. {_FORM}"
        summary = f"{FLAGS_FILE} is missing, though the node has joined"
        blocks_restart_of: Service | None = "kubelet" if state.named else None
        yield Diagnostic(
            "blocker",
            summary,
            remedy,
            source=Source(FLAGS_FILE),
            fix=MendFlagsFile(),
            blocks_restart_of=blocks_restart_of,
        )
    elif problem := state.rejected or state.garbled:
        severity = _severity(host, kubelet)
        who = f"kubeadm {target.short}" if target and severity == "blocker" else "a kubeadm that edits it"
        summary = f"{problem.message}, so {who} {'stops' if state.rejected else 'misreads its flags'}"
        yield Diagnostic(severity, summary, _FORM, source=problem.source, fix=MendFlagsFile())
    elif state.empty and fails_on_empty_flags_file(host, target):
        remedy = f"Put a flag into it that changes nothing, such as --{ENDPOINT_FLAG} with the kubelet's socket."
        summary = f"{FLAGS_FILE} holds no flag, which makes kubeadm {target} stop"
        yield Diagnostic("blocker", summary, remedy, source=Source(FLAGS_FILE, 1), fix=MendFlagsFile())


def _severity(host: Host, kubelet: Kubelet) -> Severity:
    target = host.wanted.target
    edit = flags_file_edit(host, target)
    if edit is None or not edit.parses:
        # The reader stays in later releases, though they have nothing to take out.
        return "warning" if target and target.minor_version > max(components.flags_file_edits()) else "info"
    # The file is written back only if the socket is there to be moved; what kubeadm misses, it also fails to record.
    socket = kubelet.flags_file.endpoint or kubelet.flag(ENDPOINT_FLAG)
    return "blocker" if kubelet.flags_file.rejected or not edit.into_instance_config or socket else "info"
