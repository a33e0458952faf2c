# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `runtime-config-invalid`."""

from __future__ import annotations

from .._fixes.diagnostic import Diagnostic
from .._model.base import Problem
from .._model.fleet import Host
from .._model.runtime import Runtime
from ._kubespray import RUNTIME_VARIABLES, WithKubespray, reinstalls_before_joining
from ._registry import Verdicts, check
from ._runtime import blocks_restart_of, named, owner, runtimes


@check(
    "runtime-config-invalid",
    severities=("blocker", "warning", "unknown"),
    kubespray=WithKubespray(RUNTIME_VARIABLES, reinstalls_before_joining),
)
def runtime_config_invalid(host: Host) -> Verdicts:
    """The runtime, or its CRI plugin, would not load its files, or could not start a pod with them.

    A running daemon keeps its old settings, so the fault shows only at the next restart or reboot. containerd then
    often stays `active` without CRI, and the kubelet logs no more than "unknown service". The files
    include CRI-O's `registries.conf` with its drop-ins, and Docker's `daemon.json`. A fault in a containerd runtime
    other than the default one is a warning, as it stops only the pods of that RuntimeClass.

    Fix: correct the line that the finding names. Reconcile leaves a file that does not load untouched.

    Quiet: containerd only serves Docker. With `lockstep_target_runtime_version`, the files must suit both releases.
    """
    reported = set()
    for runtime in runtimes(host):
        if runtime.problem:
            yield _diagnostic(host, runtime, runtime.problem)
            return
        if runtime.silence and runtime.silence.certain:
            yield Diagnostic(
                "blocker",
                f"{runtime.silence.message}: its CRI plugin failed to start",
                f"Look for `failed to load plugin` in `journalctl -u {runtime.unit}`, correct that, and restart it.",
                blocks_restart_of="runtime",
            )
            return
        if not runtime.usable:
            return
        for problem in runtime.broken_handlers or ():
            if problem.source not in reported:
                reported.add(problem.source)
                summary = f"{named(host, runtime)} could start no pod of one RuntimeClass: {problem.message}"
                remedy = "Correct that runtime's table, or delete it if no pod uses it."
                yield Diagnostic("warning", summary, remedy, source=problem.source)


def _diagnostic(host: Host, runtime: Runtime, problem: Problem) -> Diagnostic:
    name, service = named(host, runtime, owner(runtime)), blocks_restart_of(host, runtime)
    if not problem.certain:
        summary = f"it is not known whether {name} would load its files: {problem.message}"
        return Diagnostic(
            "unknown", summary, "Remove the cause, and audit again.", source=problem.source, blocks_restart_of=service
        )
    outcome = (
        "could start no pod" if runtime.usable else "would run without CRI" if runtime.loads else "would not start"
    )
    return Diagnostic(
        "blocker",
        f"{name} {outcome}: {problem.message}",
        f"Correct that before {'the next restart' if service else 'you upgrade it'}.",
        source=problem.source,
        blocks_restart_of=service,
    )
