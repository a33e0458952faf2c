# SPDX-License-Identifier: GPL-3.0-or-later
"""See an issue as a kubespray operator must: its run rewrites the nodes, so what lasts is in the inventory."""

from __future__ import annotations

import posixpath
from dataclasses import replace

from .._base import imageref
from .._base import version as _version
from .._data import kubespray as releases
from .._fixes.diagnostic import Diagnostic, InventoryEdit
from .._model.base import Flag, Gate, Source
from .._model.fleet import Host
from .._model.kubespray import Kubespray, Variable
from .._policy.images.repositories import SUCCESSOR, retired

_PAUSE = "pod_infra_image_repo and pod_infra_version"
_RUNTIME_SETTINGS = "the containerd_* or crio_* variables"
_VARIABLES = {
    "pause-image-mismatch": _PAUSE,
    "pause-image-unavailable": _PAUSE,
    "pause-image-unpinned": _PAUSE,
    "image-unavailable": "kube_image_repo",
    "image-repository-retired": "kube_image_repo",
    "image-repository-drift": "kube_image_repo",
    "runtime-config-invalid": _RUNTIME_SETTINGS,
    "runtime-cri-disabled": "container_manager",
    "runtime-setting-ignored": _RUNTIME_SETTINGS,
    "runtime-unsupported": "container_manager, and containerd_version or crio_version",
    "cgroup-driver-mismatch": "kubelet_cgroup_driver and containerd_use_systemd_cgroup",
    "host-unsupported": "kubelet_fail_swap_on, kubelet_fail_cgroup_v1 and kubeadm_ignore_preflight_errors",
    "kubelet-too-new": "kube_version",
    "kubelet-too-old": "kube_version",
    "kubelet-version-drift": "kube_version",
    "kubelet-binary-mismatch": "kube_version and bin_dir",
    "kubelet-flag-removed": "kubelet_custom_flags",
    "kubelet-args-invalid": "kubelet_custom_flags and kubelet_config_extra_args",
    "feature-gate-removed": "kube_feature_gates, or the component's own list such as kubelet_feature_gates",
    "cri-socket-mismatch": "container_manager and cri_socket",
    "upgrade-path": "kube_version",
    "kubeadm-version": "kube_version",
    "control-plane-flag-removed": "kube_kubeadm_apiserver_extra_args and its kin",
    "config-drift": "kube_kubeadm_apiserver_extra_args and its kin, kubelet_config_extra_args or kubeadm_patches",
    "node-name-mismatch": "kube_override_hostname",
}
_REPOSITORY_CHECKS = ("image-repository-retired", "image-repository-drift")
_ARGUMENT_CHECKS = ("kubelet-flag-removed", "feature-gate-removed", "control-plane-flag-removed")
_ENDINGS = {
    "kubelet-flag-removed": ("_flags",),
    "control-plane-flag-removed": ("_args",),
    "feature-gate-removed": ("_gates", "_flags", "_args"),
    **dict.fromkeys(_REPOSITORY_CHECKS, ("_repo", "_image")),
}
# kubespray installs the runtime and the kubelet, writes their settings and restarts them.
_REINSTALLED = (
    *("pause-image-mismatch", "pause-image-unpinned", "runtime-restart-pending", "runtime-unsupported"),
    *("cgroup-driver-mismatch", "kubelet-version-drift", "kubelet-binary-mismatch"),
)
# An upgrade pulls images, drains and runs kubeadm before it gets to these.
_REINSTALLED_BEFORE_JOINING = ("runtime-config-invalid", "runtime-cri-disabled", "kubelet-too-new", "kubelet-too-old")
_FILE_CHECKS = (*_ARGUMENT_CHECKS, *_REPOSITORY_CHECKS, "runtime-setting-ignored", "kubelet-args-invalid")
_RENDERED = (
    *("/etc/kubernetes/kubelet.env", "/etc/kubernetes/kubelet-config.yaml", "/etc/systemd/system/kubelet.service"),
    *("/etc/containerd/config.toml", "/etc/crio/crio.conf", "/etc/systemd/system/cri-dockerd.service"),
)


def advise(host: Host, check_id: str, diagnostic: Diagnostic) -> Diagnostic:
    kubespray = host.node.kubespray
    if kubespray is None or check_id not in _VARIABLES:
        return diagnostic
    if diagnostic.source and _in_inventory(kubespray, diagnostic.source):
        return _about_inventory(host, kubespray, check_id, diagnostic, diagnostic.source)
    if _is_coming(host, kubespray) and _put_right(host, kubespray, check_id, diagnostic):
        remedy = f"kubespray's run puts this right, from {_VARIABLES[check_id]}."
        if check_id == "config-drift":
            remedy = f"kubespray's run writes this anew. {diagnostic.remedy}"
        return replace(diagnostic, severity="info", fix=None, remedy=remedy)
    if check_id == "pause-image-mismatch" and _stock_pause(host, kubespray, diagnostic):
        return replace(
            diagnostic, severity="info", fix=None, remedy=f"This is kubespray's own tag; it comes from {_PAUSE}."
        )
    remedy = f"{diagnostic.remedy} With kubespray, the lasting place for this is the inventory: {_VARIABLES[check_id]}."
    if (
        diagnostic.severity == "blocker"
        and _stored(diagnostic.source)
        and not _upgrades_from_inventory(host, kubespray)
    ):
        remedy += (
            " kubeadm upgrades from the configuration stored in the cluster, not from the inventory, so correct that "
            "first (`kubectl -n kube-system edit configmap kubeadm-config`)."
        )
    return replace(diagnostic, remedy=remedy)


def _arguments(kubespray: Kubespray) -> list[Flag | Gate]:
    extra = [flag for flags in kubespray.extra_args.values() for flag in flags]
    return [*kubespray.gates, *kubespray.kubelet_flags, *extra]


def _in_inventory(kubespray: Kubespray, source: Source) -> bool:
    return any(each.source == source for each in [*kubespray.variables.values(), *_arguments(kubespray)])


def _about_inventory(
    host: Host, kubespray: Kubespray, check_id: str, diagnostic: Diagnostic, source: Source
) -> Diagnostic:
    diagnostic = replace(diagnostic, fix=None, blocks_restart_of=None)
    name = _variable_at(kubespray, check_id, source)
    if check_id in _ARGUMENT_CHECKS:
        said = f"{diagnostic.found} {diagnostic.summary}"
        names = [each.name for each in _arguments(kubespray) if each.source == source and each.name in said]
        entry = max((each for each in names if each != "feature-gates"), key=len, default=None)
        edit = InventoryEdit(source, entry, None) if entry else None
        return replace(diagnostic, remedy=f"Remove {entry or 'it'} from {name} in the inventory.", inventory_edit=edit)
    if check_id not in _REPOSITORY_CHECKS or name not in kubespray.variables:
        return replace(diagnostic, remedy=f"{diagnostic.remedy} The inventory sets this with {name}.")
    return _about_repository(host, name, kubespray.variables[name], diagnostic)


def _about_repository(host: Host, name: str, variable: Variable, diagnostic: Diagnostic) -> Diagnostic:
    """Deleting the override is best, where the default is what is wanted."""
    default = variable.default or ""
    wanted = host.options.image_repository or (SUCCESSOR if retired(default) else None)
    if wanted and name in ("kube_image_repo", "kubeadm_image_repo") and not imageref.same_repository(wanted, default):
        remedy = f"Set {name} to {wanted} in the inventory."
    else:
        wanted = None
        remedy = f"Delete {name} from the inventory, so that kubespray's default applies, or name your own mirror."
    return replace(diagnostic, remedy=remedy, inventory_edit=InventoryEdit(variable.source, name, wanted))


def _variable_at(kubespray: Kubespray, check_id: str, source: Source) -> str:
    """The variable that begins at a place, or nearest above it. An INI line may set several."""
    ends = _ENDINGS.get(check_id, ("",))
    above = {
        name: each.source.line or 0
        for name, each in kubespray.variables.items()
        if each.source.file == source.file and (each.source.line or 0) <= (source.line or 0) and name.endswith(ends)
    }
    return max(above, key=above.__getitem__, default=_VARIABLES[check_id])


def _is_coming(host: Host, kubespray: Kubespray) -> bool:
    target = host.wanted.target
    return bool(kubespray.gating or kubespray.release or (target and target != host.cluster.version))


def _put_right(host: Host, kubespray: Kubespray, check_id: str, diagnostic: Diagnostic) -> bool:
    """Whether kubespray's run ends the fault before anything trips over it."""
    rendered = diagnostic.source is None or diagnostic.source.file in _RENDERED
    if check_id in ("pause-image-mismatch", *_REPOSITORY_CHECKS) and not _gives_what_is_asked(host, kubespray):
        return False
    if check_id in _REINSTALLED:
        return rendered or check_id in ("runtime-restart-pending", "kubelet-version-drift")
    if check_id in _REINSTALLED_BEFORE_JOINING:
        return rendered and not host.node.kubeadm.joined
    if check_id == "host-unsupported":
        return _host_is_accepted(kubespray, diagnostic)
    if check_id == "config-drift":
        return diagnostic.severity == "warning"
    if check_id in _FILE_CHECKS and _stored(diagnostic.source):
        return diagnostic.severity == "warning" or _upgrades_from_inventory(host, kubespray)
    return check_id in _FILE_CHECKS and diagnostic.source is not None and rendered


def _host_is_accepted(kubespray: Kubespray, diagnostic: Diagnostic) -> bool:
    if "swap" in diagnostic.summary:
        return True  # kubespray turns it off, or allows it
    return kubespray.skips_system_check and (kubespray.allows_cgroup_v1 or diagnostic.found != "cgroup v1")


def _gives_what_is_asked(host: Host, kubespray: Kubespray) -> bool:
    """kubespray knows nothing of lockstep_pause_image and lockstep_image_repository."""
    pairs = (
        (host.options.pause_image, kubespray.pause_image, imageref.same_image),
        (host.options.image_repository, kubespray.repository, imageref.same_repository),
    )
    return all(not asked or (given is not None and same(given.value, asked)) for asked, given, same in pairs)


def _stored(source: Source | None) -> bool:
    """Whether this is kubeadm's stored configuration, or a manifest made from it."""
    directory, name = posixpath.split(source.file if source else "")
    return directory.startswith("ConfigMap") or (directory == "/etc/kubernetes/manifests" and name.startswith("kube-"))


def _upgrades_from_inventory(host: Host, kubespray: Kubespray) -> bool:
    """Later releases upgrade from the stored configuration, and only then replace it with the inventory's."""
    able = releases.installing(host.wanted.target)
    return releases.has(kubespray.release or (str(able[-1]) if able else None), "upgrades_from_stored") is False


def _stock_pause(host: Host, kubespray: Kubespray, diagnostic: Diagnostic) -> bool:
    found, wanted = imageref.parse(diagnostic.found), imageref.parse(host.wanted.pause_image)
    if host.options.pause_image or (kubespray.pause_image and kubespray.pause_image.source) or not (found and wanted):
        return False
    version = host.cluster.version or _version.parse(kubespray.version.value if kubespray.version else None)
    return found.name == wanted.name and found.tag in releases.pause_tags(version)
