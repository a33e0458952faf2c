# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `static-pod-duplicate`."""

from __future__ import annotations

from .._fixes.diagnostic import Diagnostic
from .._model.base import Source
from .._model.fleet import Host
from ._registry import Verdicts, check


@check("static-pod-duplicate", severities=("blocker", "unknown"))
def static_pod_duplicate(host: Host) -> Verdicts:
    """The manifests directory has a second file for one pod, such as a backup.

    The kubelet loads every file there, whatever its name ends in. The copy can win over the manifest that kubeadm
    upgrades, so the upgrade times out or the old version keeps running.

    Fix: move the copy out of the directory. The pod may restart.

    Quiet: the name begins with a dot, the file is in a subdirectory, or it defines another pod.
    """
    for duplicate in host.node.kubeadm.duplicates:
        yield Diagnostic(
            "blocker",
            f"a second file defines the static pod {duplicate.pod}",
            f"Compare it with {duplicate.original}, then move it out of the directory. The pod may restart.",
            found=duplicate.copy,
            expected=f"only {duplicate.original}",
            source=Source(duplicate.copy),
        )
    for problem in host.node.kubeadm.unread_manifests:
        remedy = "If it is not a manifest, move it out of the directory."
        yield Diagnostic("unknown", problem.message, remedy, source=problem.source)
