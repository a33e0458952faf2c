# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `kubespray-runtime-switch`."""

from __future__ import annotations

from .._base import version as _version
from .._data import kubespray as releases
from .._fixes.diagnostic import Diagnostic, InventoryEdit
from .._model.base import Setting, Source
from .._model.fleet import Cluster
from .._model.kubespray import Kubespray
from ._kubespray import NO_CHECKOUT, RUNTIMES
from ._registry import Verdicts, check


@check("kubespray-runtime-switch", severities=("blocker",), scope="cluster")
def kubespray_runtime_switch(cluster: Cluster) -> Verdicts:
    """kubespray would install a container runtime other than the one that the node uses.

    kubespray removes every runtime but the one that `container_manager` names, with all that runs on it, and it does
    not support doing so as part of an upgrade. The default changed from Docker to containerd in kubespray 2.18.

    Fix: set `container_manager` to the runtime in use, and migrate in a step of its own. To go through with a
    migration, waive this check.

    Quiet: on a host that has not joined a cluster.
    """
    hosts: dict[tuple[Setting, str], list[str]] = {}
    in_use: dict[Source | None, set[str]] = {}
    skipped = False
    for node in (host.node for host in cluster.hosts):
        if node.kubespray and node.runtime and node.kubeadm.joined and node.role != "etcd":
            unset = node.kubespray.release is None and "container_manager" not in node.kubespray.variables
            skipped |= unset
            if wanted := _default_of_any_release(node.kubespray) if unset else node.kubespray.runtime:
                hosts.setdefault((wanted, node.runtime.name), []).append(node.name)
                in_use.setdefault(wanted.source, set()).add(node.runtime.name)
    if skipped:
        yield NO_CHECKOUT
    for (wanted, runtime), names in hosts.items():
        if wanted.value != runtime:
            yield _switch(wanted, runtime, names, alone=len(in_use[wanted.source]) == 1)


def _switch(wanted: Setting, runtime: str, hosts: list[str], alone: bool) -> Diagnostic:
    """`alone`: no host with another runtime shares the setting, so changing it harms none."""
    manager = next(name for name, ours in RUNTIMES.items() if ours == runtime)
    why = "container_manager" if wanted.source else "kubespray's default container_manager"
    where = "in the inventory" if alone else "for these hosts alone"
    return Diagnostic(
        "blocker",
        f"The node runs {runtime}, but {why} would replace it with {wanted.value}",
        f"Set container_manager to {manager} {where}, and change the runtime in a step of its own.",
        found=wanted.value,
        expected=runtime,
        source=wanted.source,
        hosts=tuple(hosts),
        inventory_edit=InventoryEdit(wanted.source, "container_manager", manager) if alone and wanted.source else None,
    )


def _default_of_any_release(kubespray: Kubespray) -> Setting | None:
    version = _version.parse(kubespray.version.value) if kubespray.version else None
    manager = releases.agreed(version, "container_manager")
    return Setting(RUNTIMES[manager]) if manager else None
