# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `node-name-mismatch`."""

from __future__ import annotations

from .._fixes.diagnostic import ON_A_TREE, Diagnostic
from .._model.fleet import Host
from ._kubespray import WithKubespray
from ._needs import KUBELET_SETTINGS
from ._registry import Verdicts, check


@check(
    "node-name-mismatch",
    severities=("blocker", "unknown"),
    needs=(KUBELET_SETTINGS,),
    kubespray=WithKubespray("kube_override_hostname"),
)
def node_name_mismatch(host: Host) -> Verdicts:
    """After a restart, the kubelet would use a name other than that of its Node.

    The kubelet's certificate is valid for one Node name. After a change of hostname the running kubelet carries on, but
    at its next restart it asks for another Node and is refused.

    Fix: give the kubelet `--hostname-override` with the Node's name, or change the hostname back.

    Quiet: `--hostname-override` or a cloud provider gives the name; only the inventory's name differs.
    """
    kubeadm, kubelet = host.node.kubeadm, host.node.kubelet
    name = kubeadm.node_name
    # Without its certificate nothing says whose kubelet this is; certificate-expiry reports one that is unreadable.
    if name is None or kubelet is None:
        return
    override, provider = kubelet.flag("hostname-override"), kubelet.flag("cloud-provider")
    override = override if override and override.value else None
    used = ((override and override.value) or kubeadm.hostname or "").strip().lower()
    if provider and provider.value not in (None, "", "external"):
        used = name
    if not used:
        yield Diagnostic("unknown", "the hostname is not known", "Check `hostname`.") if host.node.live else ON_A_TREE
    elif used != name:
        change = "Set --hostname-override" if override else "Change the hostname back, or set --hostname-override"
        yield Diagnostic(
            "blocker",
            f"the kubelet would start as {used}, but its certificate is for the Node {name}",
            f"{change} to {name} in the kubelet's arguments. To rename the Node, reset it and join it again.",
            found=used,
            expected=name,
            source=override.source if override else None,
            blocks_restart_of="kubelet",
        )
    elif kubeadm.api and "node" in kubeadm.api.absent:
        remedy = "Restart the kubelet, which registers it again, and restore the Node's labels and taints."
        yield Diagnostic("blocker", f"the cluster has no Node {name}, which kubeadm looks up", remedy, expected=name)
