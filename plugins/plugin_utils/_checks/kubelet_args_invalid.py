# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `kubelet-args-invalid`."""

from __future__ import annotations

from .._fixes.diagnostic import Diagnostic, Severity
from .._model.fleet import Host
from ._kubespray import WithKubespray, rewrites_file
from ._needs import KUBELET_UNIT
from ._registry import Verdicts, check


@check(
    "kubelet-args-invalid",
    severities=("blocker", "info", "unknown"),
    needs=(KUBELET_UNIT,),
    kubespray=WithKubespray("kubelet_custom_flags and kubelet_config_extra_args", rewrites_file),
)
def kubelet_args_invalid(host: Host) -> Verdicts:
    """The kubelet's unit, one of its environment files or its config file is invalid.

    The kubelet may be running on what it read earlier, but it does not survive its next restart, and every upgrade
    restarts it.

    This covers a masked unit, a second `ExecStart`, a missing binary or required file, a stray argument, a value of the
    wrong type, and a config file that is not a KubeletConfiguration. A line that systemd ignores is reported as info.

    Fix: correct the line that the finding names. Reconcile cannot know what a broken file was meant to say.

    Quiet: the host has not joined, and the files that kubeadm will write are absent.
    """
    kubelet = host.node.kubelet
    if kubelet is None:
        return
    if problem := kubelet.problem:
        remedy = "Correct it, then run `systemctl daemon-reload`; `journalctl -u kubelet` shows the kubelet's errors."
        if not problem.certain:
            remedy = "Check the kubelet's command line and config by hand. If a file was denied, run with --become."
        severity: Severity = "blocker" if problem.certain else "unknown"
        yield Diagnostic(severity, problem.message, remedy, source=problem.source, blocks_restart_of="kubelet")
    for ignored in kubelet.ignored:
        if ignored != problem:
            remedy = "Correct or remove the line: what it was meant to set does not reach the kubelet."
            yield Diagnostic("info", ignored.message, remedy, source=ignored.source)
