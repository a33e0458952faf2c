# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `runtime-restart-pending`."""

from __future__ import annotations

from .._fixes.diagnostic import ON_A_TREE, Diagnostic
from .._fixes.runtime import RestartRuntime
from .._model.fleet import Host
from ._needs import INSTALLED_RUNTIME
from ._registry import Repair, Verdicts, check
from ._runtime import runtimes


@check(
    "runtime-restart-pending",
    severities=("warning", "unknown"),
    needs=(INSTALLED_RUNTIME,),
    repair=Repair(opt_in=True),  # the restart puts into effect an edit that somebody else made
)
def runtime_restart_pending(host: Host) -> Verdicts:
    """The runtime's configuration files have changed since it was started.

    The edit takes effect at the next reboot or upgrade, when nobody expects it. Reconcile therefore does not restart
    that runtime for another repair.

    Fix: review the edit, then restart the runtime. Reconcile does that only when `lockstep_fix` names this check, and
    never for Docker itself, whose containers would stop.

    Quiet: a file was only touched, and the daemon reports the same settings as before, as containerd 1.x and CRI-O from
    1.28 can. Other runtimes are judged by the time of the edit. A runtime that is down or does not answer is *unknown*.
    """
    runtime = next(iter(runtimes(host)), None)
    if runtime is None:
        return
    if not host.node.live:
        yield ON_A_TREE
    if runtime.pending:
        own = runtime.pending_unit == runtime.unit
        yield Diagnostic(
            "warning",
            runtime.pending.message,
            f"Review the change, then {'' if own else 'drain the node and '}run `systemctl daemon-reload` and "
            f"`systemctl restart {runtime.pending_unit}`.",
            source=runtime.pending.source,
            fix=RestartRuntime() if own else None,
        )
    if runtime.silence and not runtime.silence.certain:
        unit = "docker" if runtime.dockershim else runtime.unit
        yield Diagnostic("unknown", runtime.silence.message, f"See `systemctl status {unit}`, and audit again.")
