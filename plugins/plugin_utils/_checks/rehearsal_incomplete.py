# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `rehearsal-incomplete`."""

from __future__ import annotations

from .._fixes.diagnostic import Diagnostic, Skip
from .._model.fleet import Host
from .._policy.fleet import along_route
from .._policy.rehearsal import rehearsal_of
from .._policy.waivers import waiver_for
from ._registry import Verdicts, check
from .rehearsal_refused import rehearsal_refused


@check("rehearsal-incomplete", severities=("unknown",))
def rehearsal_incomplete(host: Host) -> Verdicts:
    """A trial of one of the target's programs was asked for, and could not be made.

    Nothing is known of what that program would say, so this is not a pass.

    Fix: remove the cause that the finding gives, and rehearse again. A node that cannot fetch kubeadm and the kubelet
    can be given them with `lockstep_programs_dir`.

    Quiet: a refusal on the host ended its trials early. The trials that `kubeadm_upgrade` makes unasked are listed as
    skipped, and so is a saved rehearsal that is judged for another target.
    """
    saved, rehearsal = host.node.rehearsal, rehearsal_of(along_route(host)[0])
    if rehearsal is None:
        if host.options.rehearse and not (saved and saved.outdated):
            yield Diagnostic("unknown", "no rehearsal was made for this target", "Run lockstep.k8s.rehearse.")
        elif saved and not saved.outdated:
            yield Skip(f"the saved rehearsal was not made for this target, but for {saved.target or 'none'}")
        return
    if any(trial.outcome == "refused" for trial in rehearsal.trials) and not waiver_for(rehearsal_refused.id, host):
        return
    by_reason: dict[str, list[str]] = {}
    for trial in rehearsal.trials:
        if trial.outcome == "not-tried":
            by_reason.setdefault(trial.message, []).append(trial.program)
    for reason, programs in by_reason.items():
        summary = f"{', '.join(programs)} could not be tried: {reason}"
        yield (
            Diagnostic("unknown", summary, "Remove the cause, and rehearse again.")
            if rehearsal.asked
            else Skip(summary)
        )
