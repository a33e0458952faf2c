# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `kubelet-binary-mismatch`."""

from __future__ import annotations

from .._base import version
from .._fixes.diagnostic import ON_A_TREE, Diagnostic
from .._model.base import Source
from .._model.fleet import Host
from ._kubespray import WithKubespray, reinstalls
from ._registry import Verdicts, check


@check(
    "kubelet-binary-mismatch",
    severities=("blocker", "warning", "unknown"),
    kubespray=WithKubespray("kube_version and bin_dir", reinstalls, rendered=False),
)
def kubelet_binary_mismatch(host: Host) -> Verdicts:
    """The running kubelet, the binary that its unit starts and the installed package differ in version.

    The next restart then changes the kubelet's version with no drain, or an upgrade replaces a binary that nothing
    starts and the node silently stays behind. On a kubespray host, a drop-in that starts another binary than
    kubespray's, such as a package's `10-kubeadm.conf`, is a blocker.

    Fix: decide which version you want, install it, and restart the kubelet. Drain the node first if the minor version
    changes. Reconcile leaves this to you.
    """
    node, kubelet, started = host.node, host.node.kubelet, host.kubelet_version
    future = node.kubespray.future if node.kubespray else None
    if future and future.displaced:
        yield Diagnostic(
            "blocker",
            f"a drop-in starts {future.displaced.value}, so the kubelet that kubespray installs would not run",
            "Remove the drop-in, or the kubeadm package that it belongs to, and run `systemctl daemon-reload`. "
            "kubespray does not remove it.",
            found=future.displaced.value,
            source=future.displaced.source,
        )
    if kubelet is None:
        return
    if not node.live:
        yield ON_A_TREE
    if started is None:
        if node.live and not kubelet.problem:
            summary = f"{kubelet.binary or 'the kubelet'} does not report its version"
            yield Diagnostic("unknown", summary, "Run it with --version, and reinstall it if that fails.")
        return
    running = version.parse(kubelet.running.version) if kubelet.running else None
    if running and running != started:
        yield Diagnostic(
            "warning",
            f"kubelet {running} is running, but a restart would start {started}",
            "Restart the kubelet, after a drain if the minor version differs. Or install the running version again.",
            found=str(running),
            expected=str(started),
            source=Source(kubelet.binary) if kubelet.binary else None,
        )
    packaged = version.parse(node.packages.installed.get("kubelet")) if node.packages else None
    if packaged and packaged != started:
        yield Diagnostic(
            "warning",
            f"the unit starts {kubelet.binary}, which is {started}, but the kubelet package is {packaged}",
            "Have the unit start the package's binary (reinstall it if it was overwritten), or remove the package.",
            found=str(started),
            expected=str(packaged),
            source=Source(kubelet.binary) if kubelet.binary else None,
        )
    displaced = version.parse(kubelet.displaced.value) if kubelet.displaced else None
    if kubelet.displaced and displaced and displaced != started and not (future and future.displaced):
        yield Diagnostic(
            "warning",
            f"a drop-in starts {kubelet.binary}, which is {started}, in place of kubespray's kubelet {displaced}",
            "Remove the kubeadm and kubelet packages or mask the drop-in, then run `systemctl daemon-reload`.",
            found=str(started),
            expected=str(displaced),
            source=kubelet.displaced.source,
        )
