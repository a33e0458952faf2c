# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `kubelet-unit-overridden`."""

from __future__ import annotations

import posixpath

from .._fixes.diagnostic import Diagnostic
from .._fixes.unit_override import RetireOverride
from .._model.fleet import Host
from .._policy.kubelet_steps import is_standalone
from ._registry import Repair, Verdicts, check


@check(
    "kubelet-unit-overridden",
    severities=("blocker", "info"),
    repair=Repair(order=10),  # early, because it hides other findings
    role="kubelet_config",
)
def kubelet_unit_overridden(host: Host) -> Verdicts:
    """A drop-in replaces the kubelet's `ExecStart`, so that kubeadm's kubeconfig, config or flags do not reach it.

    Without its kubeconfig the node never registers, and `kubeadm init` or `join` hangs. Without the config or the
    flags, what an upgrade writes has no effect.

    Fix: reconcile removes a drop-in that passes no kubeconfig, such as a leftover `20-etcd-service-manager.conf`. If
    the drop-in sets more than the command line, only its `ExecStart` lines are removed. A drop-in that does pass the
    kubeconfig gets the missing arguments. A kubelet that runs static pods and has not joined keeps its drop-in. That is
    reported as info, unless `lockstep_role` or a file in `lockstep_kubeadm_config` says that the host is to join.

    Quiet: the host is a standalone etcd member; the drop-in is kubeadm's own, of any age; the drop-in keeps all of
    kubeadm's arguments.
    """
    kubelet = host.node.kubelet
    if kubelet is None or kubelet.overridden_by is None or host.node.role == "etcd":
        return
    path, lost = kubelet.overridden_by.file, ", ".join(kubelet.lost)
    if is_standalone(host.node):
        given = host.node.kubeadm.given
        to_join = host.options.role or (given and not given.problem)
        yield Diagnostic(
            "blocker" if to_join else "info",
            f"{posixpath.basename(path)} runs the kubelet for static pods, without {lost}",
            "Before `kubeadm init` or `join` here, make sure that the pods do not need the drop-in, and remove it.",
            found=" ".join(kubelet.args),
            expected=lost,
            source=kubelet.overridden_by,
        )
        return
    action = f"Add {lost} to its ExecStart" if kubelet.flag("kubeconfig") else "Move the drop-in out of its directory"
    yield Diagnostic(
        "blocker",
        f"{posixpath.basename(path)} replaces the kubelet's command line, which loses {lost}",
        f"{action}, then run `systemctl daemon-reload` and restart the kubelet.",
        found=" ".join(kubelet.args),
        expected=lost,
        source=kubelet.overridden_by,
        fix=RetireOverride(path),
        blocks_restart_of="kubelet",
    )
