# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `config-drift`."""

from __future__ import annotations

from .._data import kubeadm as releases
from .._data.load import HOW_TO_ADD
from .._judge.registry import Verdicts, check
from .._model.fleet import Host
from .._model.issue import ON_A_TREE, Issue
from .._model.kubeadm import Drift
from ._api import BRING_IT_UP, some

_MAX_VALUE = 120


@check("config-drift", severity="blocker, warning")
def config_drift(host: Host) -> Verdicts:
    """A static pod manifest or the kubelet's config differs from what kubeadm makes of the stored configuration.

    An upgrade writes these files anew from the ConfigMaps, and drops what was edited by hand. Without its encryption
    key an API server cannot read Secrets, and etcd in its old folder serves old data.

    Fix: record the change in the ConfigMap or in a kubeadm patch. Do not revert the node. Given a target, a change to
    encryption, authentication or etcd's data is a blocker.

    Quiet: kubeadm's own defaults, per-node addresses, the order of keys, and what a patch mentions if the upgrade
    is known to get it: from kubespray, `--patches` in `lockstep_kubeadm_options`, or an UpgradeConfiguration.
    """
    kubeadm, version = host.node.kubeadm, host.cluster.version
    if not kubeadm.joined:
        return
    if version and version.series > releases.newest_series():
        summary = f"what kubeadm {version.short} writes by itself is not known"
        yield Issue("unknown", summary, f"To compare the files with it, {HOW_TO_ADD}.") if kubeadm.api else ON_A_TREE
        return
    groups: dict[tuple[str, bool], list[Drift]] = {}
    for drift in kubeadm.drift:
        groups.setdefault((drift.component, drift.vital), []).append(drift)
    yield from (_issue(host, drifts) for drifts in groups.values())
    api = kubeadm.api
    if api is None:
        yield ON_A_TREE
    elif api.problem:
        yield Issue("unknown", "the stored configuration was not read: the API server was not reached", BRING_IT_UP)
    elif {"kubeadm_config", "kubelet_config"} & set(api.denied):
        summary = f"{api.kubeconfig} may not read kubeadm's ConfigMaps"
        yield Issue("unknown", summary, "Restore kubeadm's RBAC rules with `kubeadm init phase upload-config all`.")


def _issue(host: Host, drifts: list[Drift]) -> Issue:
    first = drifts[0]
    names = some([drift.setting for drift in drifts], 3)
    if all(drift.found is None for drift in drifts):
        summary = f"{first.component} lacks {names}, which the next upgrade will put in"
    else:
        summary = f"the next upgrade will undo a change to {first.component}: {names}"
    return Issue(
        "blocker" if first.vital and host.wanted.target else "warning",
        summary,
        _remedy(host, drifts),
        found=some([_shown(drift.setting, drift.found) for drift in drifts], 10),
        expected=some([_shown(drift.setting, drift.stored) for drift in drifts], 10),
        source=first.source,
    )


def _shown(setting: str, value: str | None) -> str:
    if value is None:
        return f"no {setting}"
    value = value if len(value) <= _MAX_VALUE else value[:_MAX_VALUE] + "..."
    return f"{setting}={value}" if setting.startswith("--") else f"{setting}: {value}"


def _remedy(host: Host, drifts: list[Drift]) -> str:
    component = drifts[0].component
    if host.node.kubelet and host.node.kubelet.layout == "kubespray":
        return "To keep it, set it in the inventory (kube_kubeadm_*_extra_args, *_extra_volumes or kubeadm_patches)."
    if component == "kubelet":
        return (
            "To keep it, add it with `kubectl -n kube-system edit configmap kubelet-config`, or, for this node alone, "
            "move it to a drop-in under the kubelet's --config-dir."
        )
    places = {"--": "extraArgs", "volume ": "extraVolumes", "env ": "extraEnvs", "data folder": "dataDir"}
    fields = [next((places[start] for start in places if drift.setting.startswith(start)), None) for drift in drifts]
    stored = " and ".join(dict.fromkeys(field for field in fields if field))
    ways = [f"record it in {component}'s {stored} with `kubectl -n kube-system edit configmap kubeadm-config`"]
    ways = (ways if stored else []) + (["give `kubeadm upgrade` a patch with --patches"] if None in fields else [])
    snapshot = " Take an etcd snapshot first." if "dataDir" in fields else ""
    return f"To keep it, {', and '.join(ways)}.{snapshot}"
