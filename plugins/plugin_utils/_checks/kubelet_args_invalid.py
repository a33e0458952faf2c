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
    """The unit, an environment file or the kubelet's config cannot be read as systemd and the kubelet need.

    The kubelet may be running on what it read earlier, but it does not survive its next restart, and every upgrade
    restarts it.

    This covers a masked unit, a second `ExecStart`, a missing program or required file, a stray word, a value of the
    wrong type, and a config file that is not a KubeletConfiguration. A line that systemd passes over is an info.

    Fix: none. What was meant cannot be told from a broken file.

    Quiet: the host has not joined, and the files that kubeadm will write are absent.
    """
    kubelet = host.node.kubelet
    if kubelet is None:
        return
    if problem := kubelet.problem:
        remedy = "Correct it, then run `systemctl daemon-reload`; `journalctl -u kubelet` shows what a start says."
        if not problem.certain:
            remedy = "Check the kubelet's command line and config by hand. If a file was denied, run with --become."
        severity: Severity = "blocker" if problem.certain else "unknown"
        yield Diagnostic(severity, problem.message, remedy, source=problem.source, blocks_restart_of="kubelet")
    for ignored in kubelet.ignored:
        if ignored != problem:
            remedy = "Correct or remove the line: what it was meant to set does not reach the kubelet."
            yield Diagnostic("info", ignored.message, remedy, source=ignored.source)
