# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `kubelet-flag-removed`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from .._fixes.diagnostic import ON_A_TREE, Diagnostic, Fix
from .._fixes.kubelet import RenameKubeletFlag, SetKubeletFlags, needed_by
from .._model.base import Flag
from .._model.fleet import Host
from .._model.kubelet import Kubelet
from .._policy.kubelet_steps import kubeadm_takes_out, visible_kubelet
from .._policy.startup import flag_refusal
from . import _removed
from ._kubespray import WithKubespray, rewrites_file
from ._needs import KUBELET_UNIT
from ._registry import Repair, Verdicts, check
from ._removed import Incompatibility

_RESTART = "then run `systemctl daemon-reload` and restart the kubelet."
# Each pair sets one value in the kubelet, under an old and a new name.
_RENAMED = {
    "experimental-bootstrap-kubeconfig": "bootstrap-kubeconfig",
    "experimental-kernel-memcg-notification": "kernel-memcg-notification",
}


@check(
    "kubelet-flag-removed",
    severities=("blocker", "warning", "unknown"),
    partly_needs=(KUBELET_UNIT,),
    repair=Repair(),
    role="kubelet_config",
    kubespray=WithKubespray("kubelet_custom_flags", rewrites_file, holds="arguments", suffixes=("_flags",)),
    later_steps=True,
)
def kubelet_flag_removed(host: Host) -> Verdicts:
    """The kubelet is given a flag that its version, or the target, rejects.

    The kubelet exits at once on a flag that it does not know, usually after kubeadm has reported success, and the node
    goes NotReady.

    It is a warning if only the minor version after the target rejects the flag. The flags are those of the unit, its
    drop-ins and its environment files, of `lockstep_kubeadm_config`, and of kubespray's `kubelet_custom_flags`.

    Fix: reconcile removes a flag that the target rejects, unless the current kubelet depends on it. A flag that was
    only renamed gets its new name. `--register-schedulable=false` is left for you to replace with a taint.

    Quiet: the flag is only deprecated, or it is in `kubeadm-flags.env` and kubeadm takes it out in time. A node
    that skips the minor version whose kubeadm does so keeps the flag.
    """
    node, kubelet = host.node, visible_kubelet(host)
    given = node.kubeadm.given.extra_args.get("kubelet", []) if node.kubeadm.given and not node.kubeadm.joined else []
    for flag in (*given, *(node.kubespray.kubelet_flags if node.kubespray else ())):
        if incompatibility := _removed.first_incompatibility(host, None, partial(flag_refusal, "kubelet", flag)):
            yield _diagnostic(
                flag, incompatibility, "Remove it there; the kubelet's config file has a field for most flags."
            )
    if kubelet is None:
        return
    yield from _of_the_node(host, kubelet)
    if unknown := _removed.beyond_data(host, "kubelet flags"):
        yield unknown
    if host.kubelet_version is None and not node.live:
        yield ON_A_TREE


def _of_the_node(host: Host, kubelet: Kubelet) -> Iterator[Diagnostic]:
    seen = set()
    for flag in reversed(kubelet.flags):
        incompatibility = _removed.first_incompatibility(
            host, host.kubelet_version, partial(flag_refusal, "kubelet", flag)
        )
        if (
            incompatibility is None
            or flag.name in seen
            or (not incompatibility.today and kubeadm_takes_out(host, flag, incompatibility.minor_version))
        ):
            continue
        seen.add(flag.name)
        if minor := needed_by(host, flag.name):
            yield _diagnostic(
                flag,
                incompatibility,
                f"Kubelet {minor} depends on it: remove it when you upgrade the kubelet, not before.",
            )
            continue
        action, fix = _repair(flag)
        removable = _removed.may_remove(host, host.kubelet_version, partial(flag_refusal, "kubelet", flag))
        diagnostic = _diagnostic(flag, incompatibility, f"{action}, {_RESTART}")
        yield replace(
            diagnostic, fix=fix if removable else None, blocks_restart_of="kubelet" if incompatibility.today else None
        )
    # A name that no release is known to have had is probably a typo, and we do not guess what was meant.
    for flag in filter(None, map(kubelet.flag, kubelet.unknown_flags)):
        summary = f"the installed kubelet does not start with --{flag.name}"
        remedy = f"Correct or remove the flag, {_RESTART}"
        yield Diagnostic(
            "blocker", summary, remedy, found=f"--{flag.name}", source=flag.source, blocks_restart_of="kubelet"
        )


def _repair(flag: Flag) -> tuple[str, Fix | None]:
    """What to do about the winning occurrence of a flag, so that what it means is not lost."""
    if flag.name == "register-schedulable" and (flag.value or "").lower() in ("false", "f", "0"):
        return "Replace the flag with a NoSchedule taint in registerWithTaints", None
    if new := _RENAMED.get(flag.name):
        return f"Rename the flag to --{new}", RenameKubeletFlag(flag.name, new)
    return "Remove the flag", SetKubeletFlags(absent=(flag.name,))


def _diagnostic(flag: Flag, incompatibility: Incompatibility, remedy: str) -> Diagnostic:
    shown = _removed.flag_text("kubelet", flag, incompatibility)
    summary = f"kubelet {incompatibility.minor} does not start with {shown} ({_removed.since(incompatibility.refusal)})"
    return Diagnostic(
        "warning" if incompatibility.later else "blocker",
        summary,
        remedy,
        found=shown,
        subject=flag.name,
        source=flag.source,
    )
