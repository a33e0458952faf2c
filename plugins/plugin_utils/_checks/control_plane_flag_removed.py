# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `control-plane-flag-removed`."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from .._data import components
from .._fixes.diagnostic import Diagnostic
from .._model.base import Flag
from .._model.fleet import Host
from .._model.kubeadm import CONTROL_PLANE
from .._policy.startup import flag_refusal
from . import _removed
from ._kubespray import WithKubespray, rewrites_file
from ._registry import Verdicts, check

_STORED = "Remove it from the component's extraArgs (`kubectl -n kube-system edit configmap kubeadm-config`)."


@check(
    "control-plane-flag-removed",
    severities=("blocker", "info", "unknown"),
    kubespray=WithKubespray(
        "the kube_kubeadm_*_extra_args variables", rewrites_file, holds="arguments", suffixes=("_args",)
    ),
)
def control_plane_flag_removed(host: Host) -> Verdicts:
    """The `extraArgs` of the API server, the controller manager or the scheduler hold a flag that the target rejects.

    kubeadm copies `extraArgs` into the new manifest without checking them. The component then does not start, and the
    upgrade times out and rolls back.

    The flags are those of the stored configuration, of `lockstep_kubeadm_config` before `init`, and of kubespray's
    inventory. Where the stored configuration cannot be read, the manifests are used instead. A removed admission plugin
    counts too. A flag that only the minor version after the target rejects is reported as info.

    Fix: remove the flag from the stored configuration. Reconcile leaves that to you, because you may need another way
    to do what the flag did.

    Quiet: kubeadm wrote the flag itself, and leaves it out of the next manifest.
    """
    if host.node.role != "control_plane":
        return
    found = list(_flags(host))
    for component, flag, remedy in found:
        if incompatibility := _removed.first_incompatibility(host, None, partial(flag_refusal, component, flag)):
            shown = _removed.flag_text(component, flag, incompatibility)
            since = _removed.since(incompatibility.refusal)
            summary = f"{component} {incompatibility.minor} does not start with {shown} ({since})"
            yield Diagnostic(
                "info" if incompatibility.later else "blocker",
                summary,
                remedy,
                found=shown,
                subject=flag.name,
                source=flag.source,
            )
    if found and (unknown := _removed.beyond_data(host, "control-plane flags")):
        yield unknown


def _flags(host: Host) -> Iterator[tuple[str, Flag, str]]:
    node = host.node
    config = host.cluster.config if node.kubeadm.joined else node.kubeadm.given or host.cluster.config
    for component in CONTROL_PLANE:
        for flag in node.kubespray.extra_args.get(component, ()) if node.kubespray else ():
            yield component, flag, "Remove it from the inventory."
        if config and not config.problem:
            remedy = _STORED if config is not node.kubeadm.given else "Remove it from the component's extraArgs."
            yield from ((component, flag, remedy) for flag in config.extra_args.get(component, ()))
        elif pod := node.kubeadm.pod(component):
            yield from ((component, flag, _STORED) for flag in pod.flags if not components.is_kubeadms_own(flag.name))
