# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `rehearsal-refused`."""

from __future__ import annotations

from .._fixes.diagnostic import Diagnostic
from .._model.fleet import Host
from .._model.rehearsal import Rehearsal, Trial
from .._policy.fleet import along_route
from .._policy.rehearsal import rehearsal_of
from ._registry import Verdicts, check


@check("rehearsal-refused", severities=("blocker",))
def rehearsal_refused(host: Host) -> Verdicts:
    """In a rehearsal, one of the target's own programs refused what the upgrade will give it.

    The real upgrade would stop in the same way, but with the node drained or the control plane half upgraded.

    Fix: correct what the program names, and rehearse again, because most programs stop at their first complaint. The
    finding gives the file and line if the message names a setting.

    Quiet: another check blocks for the same cause. Its finding is then marked as confirmed.
    """
    rehearsal = rehearsal_of(along_route(host)[0])
    for trial in rehearsal.trials if rehearsal else ():
        if rehearsal and trial.outcome == "refused":
            yield diagnostic(rehearsal, trial)


def diagnostic(rehearsal: Rehearsal, trial: Trial) -> Diagnostic:
    source = trial.source
    remedy = "Correct the setting" if source else "Correct what it names"
    if source and source.kind == "ConfigMap":
        remedy += f" with `kubectl -n kube-system edit configmap {source.file.rpartition('/')[2]}`"
    if source and " /" in trial.message.replace('"', " "):
        remedy += ", or the file that the message names"
    return Diagnostic(
        "blocker",
        f"{trial.program} {'of ' * (trial.program == 'etcd')}{rehearsal.target} refuses: {trial.message}",
        f"{remedy}, then rehearse again: the program may have stopped at its first complaint.",
        source=source,
    )
