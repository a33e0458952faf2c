# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `package-unheld`."""

from __future__ import annotations

from .._fixes.diagnostic import ON_A_TREE, Diagnostic
from .._fixes.packages import HoldPackages
from .._model.fleet import Host
from .._policy.packages.supply import managed
from ._kubelet_version import PACKAGE_REPAIR
from ._registry import Verdicts, check


@check("package-unheld", severities=("warning", "unknown"), repair=PACKAGE_REPAIR, role="kubelet_version")
def package_unheld(host: Host) -> Verdicts:
    """A routine system update could upgrade the kubelet.

    The new kubelet starts at the next restart, with no drain, and may be newer than the API server.

    Fix: run `apt-mark hold` for kubelet, kubeadm and kubectl, or put an `exclude=` line in dnf's Kubernetes repository.

    Quiet: the kubelet is not installed from a package; or a hold, an apt pin to its patch, an exclude, a version
    lock or a disabled repository keeps it in place.
    """
    known, packages = host.node.packages, managed(host)
    if known is None and host.node.kubelet and not host.node.live:
        yield ON_A_TREE
    elif known and known.problem:
        yield Diagnostic("unknown", known.problem.message, "Run with --become, or repair the package database.")
    elif packages is None or "kubelet" in packages.guarded:
        return
    elif packages.manager == "dnf" and packages.unread:
        yield Diagnostic("unknown", packages.unread.message, "Run with --become.", source=packages.unread.source)
    else:
        names = " ".join(packages.installed)
        source = next((repository.source for repository in packages.repositories), None)
        remedy = f"Run `apt-mark hold {names}`."
        if packages.manager == "dnf":
            remedy = f"Add `exclude={names}` to {'this repository' if source else '[main] in /etc/dnf/dnf.conf'}."
        yield Diagnostic(
            "warning",
            f"the kubelet package is not held: `{packages.manager} upgrade` may replace it",
            remedy,
            source=source if packages.manager == "dnf" else None,
            fix=HoldPackages(),
        )
