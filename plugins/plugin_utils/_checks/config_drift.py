# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `config-drift`."""

from __future__ import annotations

from collections.abc import Iterator

from .._data import kubeadm as releases
from .._data.load import HOW_TO_ADD
from .._fixes.diagnostic import ON_A_TREE, Diagnostic, Severity
from .._model.fleet import Host
from .._model.kubeadm import Drift
from .._policy import kubeadm_step
from .._policy.rehearsal import rehearsal_of
from .._policy.waivers import waiver_for
from ._api import BRING_IT_UP, some
from ._kubespray import WithKubespray
from ._registry import Verdicts, check
from .cgroup_driver_mismatch import cgroup_driver_mismatch
from .host_unsupported import host_unsupported

_MAX_VALUE = 120
# The field of kubeadm's ClusterConfiguration that records each kind of setting.
_STORED_FIELDS = {"flag": "extraArgs", "volume": "extraVolumes", "env": "extraEnvs", "data-directory": "dataDir"}


@check(
    "config-drift",
    severities=("blocker", "warning", "unknown"),
    kubespray=WithKubespray(
        "the kube_kubeadm_*_extra_args variables, kubelet_config_extra_args or kubeadm_patches",
        corrects=lambda host, kubespray, diagnostic: diagnostic.severity == "warning",
        rendered=False,
        outlined=True,
        discards=True,
    ),
)
def config_drift(host: Host) -> Verdicts:
    """A static pod manifest or the kubelet's config differs from what kubeadm would write from its ConfigMaps.

    An upgrade writes these files again from the ConfigMaps, and drops what was edited by hand. Without its encryption
    key an API server cannot read Secrets, and an etcd that goes back to its old data directory serves old data.

    Fix: record the change in the ConfigMap, or in a kubeadm patch that the upgrade is given. Do not revert the node. If
    a target is set, a setting that would be lost is a blocker. It is a warning if it only sets how much is logged, such
    as `--v`, or if the target no longer has it. A setting that an interrupted upgrade has lost is a blocker too.
    In a rehearsal, the files that the target's kubeadm prints decide what would be lost.

    Quiet: for kubeadm's own defaults, per-node addresses, the order of keys, and what the patches of this host's step
    write again: those from kubespray, from `--patches` in `lockstep_kubeadm_options`, or from an UpgradeConfiguration.
    It is also quiet on a kubelet setting that a flag overrides, or that `cgroup-driver-mismatch` or `host-unsupported`
    reports.
    """
    kubeadm, version = host.node.kubeadm, host.cluster.version
    if not kubeadm.joined:
        return
    yield from _already_lost(host)
    if version and version.minor_version > releases.newest_minor_version():
        summary = f"what kubeadm {version.short} writes by itself is not known"
        yield (
            Diagnostic("unknown", summary, f"To compare the files with it, {HOW_TO_ADD}.") if kubeadm.api else ON_A_TREE
        )
        return
    groups: dict[tuple[str, bool, bool, str | None], list[Drift]] = {}
    for drift in _unreported(host):
        groups.setdefault((drift.component, drift.vital, _blocks(host, drift), drift.patches), []).append(drift)
    yield from (_diagnostic(host, drifts) for drifts in groups.values())
    api = kubeadm.api
    if api is None:
        yield ON_A_TREE
    elif api.problem:
        yield Diagnostic(
            "unknown", "the stored configuration was not read: the API server was not reached", BRING_IT_UP
        )
    elif {"kubeadm_config", "kubelet_config"} & set(api.denied):
        summary = f"{api.kubeconfig} may not read kubeadm's ConfigMaps"
        yield Diagnostic(
            "unknown", summary, "Restore kubeadm's RBAC rules with `kubeadm init phase upload-config all`."
        )


def _unreported(host: Host) -> list[Drift]:
    """Leave out a kubelet setting that has no effect, or that another check blocks for: one cause gives one finding."""
    rehearsal = rehearsal_of(host)
    known = kubeadm_step.drift(host) if rehearsal is None or rehearsal.drift is None else rehearsal.drift
    drifts = [drift for drift in known if drift.vital or not kubeadm_step.is_overridden(host, drift)]
    reported = {
        ("kubelet", verdict.subject)
        for other in (cgroup_driver_mismatch, host_unsupported)
        if drifts and not waiver_for(other.id, host, ())
        for verdict in other.run(host)
        if isinstance(verdict, Diagnostic) and verdict.severity == "blocker"
    }
    return [drift for drift in drifts if (drift.component, drift.setting) not in reported]


def _blocks(host: Host, drift: Drift) -> bool:
    if drift.vital:
        return host.wanted.target is not None
    return kubeadm_step.is_due(host) and kubeadm_step.is_loss(host, drift) and not _in_the_inventory(host, drift)


def _in_the_inventory(host: Host, drift: Drift) -> bool:
    """kubespray writes the manifests from the inventory. Only the names are compared, as values are masked."""
    flags = host.node.kubespray.extra_args.get(drift.component, []) if host.node.kubespray else []
    return drift.kind == "flag" and any(flag.name == drift.name for flag in flags)


def _already_lost(host: Host) -> Iterator[Diagnostic]:
    lost = [drift for drift in host.node.kubeadm.lost or () if kubeadm_step.is_loss(host, drift)]
    for component in dict.fromkeys(drift.component for drift in lost):
        drifts = [drift for drift in lost if drift.component == component]
        yield Diagnostic(
            "blocker",
            f"the last upgrade took {some([drift.setting for drift in drifts], 3)} from {component}",
            f"Put it back into the manifest from the old one, {drifts[0].source.file}. "
            "If you meant to drop it, delete that file.",
            found=some([_shown(drift.setting, drift.stored) for drift in drifts], 10),
            expected=some([_shown(drift.setting, drift.found) for drift in drifts], 10),
            source=drifts[0].source,
        )


def _diagnostic(host: Host, drifts: list[Drift]) -> Diagnostic:
    first = drifts[0]
    names = some([drift.setting for drift in drifts], 3)
    found = some([_shown(drift.setting, drift.found) for drift in drifts], 10)
    written = some(
        [
            _shown(drift.setting, drift.stored) + " (another value)" * (drift.stored == drift.found)
            for drift in drifts
            if drift.stored is not None
        ],
        10,
    )
    if all(drift.found is None for drift in drifts):
        summary, expected = f"{first.component} lacks {names}, which the next upgrade will put in", written
    else:
        summary = f"the next upgrade will undo a change to {first.component}: {names}"
        expected = "the same after the upgrade" + (f", which would write {written}" if written else "")
    severity: Severity = "blocker" if _blocks(host, first) else "warning"
    return Diagnostic(severity, summary, remedy(host, drifts), found=found, expected=expected, source=first.source)


def _shown(setting: str, value: str | None) -> str:
    if value is None:
        return f"no {setting}"
    value = value if len(value) <= _MAX_VALUE else value[:_MAX_VALUE] + "..."
    return f"{setting}={value}" if setting.startswith("--") else f"{setting}: {value}"


def remedy(host: Host, drifts: list[Drift]) -> str:
    """How to keep some settings of one component."""
    component, patches = drifts[0].component, drifts[0].patches
    if host.node.kubelet and host.node.kubelet.layout == "kubespray":
        return (
            "To keep it, set it in the inventory (kube_kubeadm_*_extra_args, *_extra_volumes or kubeadm_patches), "
            "and have kubespray apply that at the current version."
        )
    if patches:
        return f"The patches in {patches} keep it, but the upgrade is not given them: {_pass(host, patches)}."
    if component == "kubelet":
        return (
            "To keep it, add it with `kubectl -n kube-system edit configmap kubelet-config`, or, for this node alone, "
            "move it to a drop-in under the kubelet's --config-dir."
        )
    fields = [_STORED_FIELDS.get(drift.kind) for drift in drifts]
    patch = f"write it as a kubeadm patch and {_pass(host, 'DIRECTORY')}"
    if None in fields:
        return f"To keep it, {patch}."
    stored = " and ".join(dict.fromkeys(field for field in fields if field))
    snapshot = " Take an etcd snapshot first." if "dataDir" in fields else ""
    edit = "`kubectl -n kube-system edit configmap kubeadm-config`"
    return f"To keep it, record it in {component}'s {stored} with {edit}, or {patch}.{snapshot}"


def _pass(host: Host, directory: str) -> str:
    # kubeadm refuses --patches beside --config.
    places = [
        f"{name}.patches.directory in {step.config}" for name, step in kubeadm_step.steps(host).items() if step.config
    ]
    if places:
        return f"set {' and '.join(places)} to {directory}"
    return f"add `--patches={directory}` to this host's lockstep_kubeadm_options"
