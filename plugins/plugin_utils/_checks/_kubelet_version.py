# SPDX-License-Identifier: GPL-3.0-or-later
"""The remedy that the checks of the kubelet's version share."""

from __future__ import annotations

from .._fixes.diagnostic import Diagnostic, Severity
from .._fixes.packages import InstallVersion
from .._model.fleet import Host
from .._policy.packages.skew import Skew
from .._policy.packages.supply import companions, managed, need_for_repair, refusal, why_by_hand
from ._registry import Repair

# Packages go last, so that the new kubelet starts with the repaired flags.
PACKAGE_REPAIR = Repair(order=90)


def version_diagnostic(host: Host, skew: Skew, severity: Severity, summary: str, opt_in: bool = False) -> Diagnostic:
    by_hand = why_by_hand(host) if host.node.live or host.node.packages else None
    packages, need = managed(host), need_for_repair(host)
    unavailable = refusal(packages, need) if packages and need else None
    steps = _steps(host, skew, by_hand)
    return Diagnostic(
        severity,
        summary,
        f"First fix the package source: {unavailable}. {steps}" if unavailable else steps,
        found=str(skew.found),
        expected=str(skew.goal),
        fix=None if by_hand or unavailable else InstallVersion(skew.goal, companions(host)),
        opt_in=opt_in,
    )


def kubelet_of(skew: Skew) -> str:
    return f"the running kubelet {skew.found}" if skew.only_running else f"kubelet {skew.found}"


def _steps(host: Host, skew: Skew, by_hand: str | None) -> str:
    if host.kubelet_version == skew.goal:
        step = f"restart the kubelet, which is installed as {skew.goal}"
    elif by_hand:
        step = f"put kubelet {skew.goal} in place in the same way as the current one ({by_hand}), and restart it"
    else:
        step = f"install kubelet {skew.goal} from the {skew.goal.short} package source, hold it, and restart it"
    if host.node.kubeadm.joined and skew.found.minor_version != skew.goal.minor_version:
        return f"Drain the node, {step}. Then uncordon the node."
    return f"{step[0].upper()}{step[1:]}."
