# SPDX-License-Identifier: GPL-3.0-or-later
"""What the runtime checks share."""

from __future__ import annotations

from .._base import version as _version
from .._data.load import HOW_TO_ADD
from .._data.runtimes import Release
from .._fixes.diagnostic import Diagnostic, Service, Skip
from .._formats.flags import BOOLEANS
from .._model.base import Setting, Source
from .._model.fleet import Host
from .._model.kubeadm import Drift
from .._model.runtime import Runtime
from .._policy import kubeadm_step

_DRIVER_GATE = "KubeletCgroupDriverFromCRI"
_STORED = Source("ConfigMap kube-system/kubelet-config")


def runtimes(host: Host) -> list[Runtime]:
    """The installed runtime, then that of lockstep_target_runtime_version. An etcd host with no kubelet has none."""
    node = host.node
    if node.role == "etcd" and node.kubelet is None:
        return []
    return [runtime for runtime in (node.runtime, node.next_runtime) if runtime]


def target_runtime(host: Host) -> Runtime | None:
    """The runtime that the next step will meet."""
    return next(reversed(runtimes(host)), None)


def named(host: Host, runtime: Runtime, name: str | None = None) -> str:
    """The name has a version only for the target runtime, so that hosts on different patches share one finding."""
    name = name or runtime.title
    return f"{name} {runtime.version}" if runtime is host.node.next_runtime else name


def owner(runtime: Runtime) -> str:
    """The program whose files hold its settings, except for the pause image."""
    return "Docker" if runtime.name == "docker" else runtime.title


def blocks_restart_of(host: Host, runtime: Runtime) -> Service | None:
    if runtime is not host.node.runtime:
        return None
    return "kubelet" if runtime.dockershim else "runtime"


def not_known(host: Host, program: str, version: str | None, what: str) -> Diagnostic | Skip:
    """Report a value that depends on a version which is unknown, or is not in the release data."""
    if _version.parse(version):
        return Diagnostic(
            "unknown", f"{what} of {program} {version} is not known", f"Set it explicitly, or {HOW_TO_ADD}."
        )
    if not host.node.live:
        return Skip(f"lockstep_versions does not name {program}")
    remedy = f"See why {program} does not report its version, or name it in lockstep_versions."
    return Diagnostic("unknown", f"{what} depends on the version of {program}, which could not be determined", remedy)


def kubelet_releases(host: Host) -> list[Release]:
    """The kubelet of today, where it runs already, then that of the target."""
    serves = host.node.kubeadm.joined or host.node.role == "etcd"
    today, target = host.kubelet_version, host.wanted.target
    versions = [today if serves or target is None else None, target]
    return [Release("kubelet", version) for version in versions if version]


def kubelet_driver(host: Host, runtime: Runtime, kubelet: Release | None) -> Setting | None:
    """The cgroup driver that this release of the kubelet would use. None if that is not known."""
    own, kubeadm = host.node.kubelet, host.node.kubeadm
    gate = next((gate.enabled for gate in own.gates if gate.name == _DRIVER_GATE), None) if own else None
    if runtime.reported_driver and kubelet and (kubelet.has("adopts_driver") if gate is None else gate):
        return Setting(runtime.reported_driver)
    written = own.cgroup_driver if own else None
    drift = _rewritten(host, "cgroupDriver") if kubelet and kubelet.version == host.wanted.target else None
    if drift and written and (written.source is None or written.source.file == drift.source.file):
        return Setting(drift.stored or "systemd", _STORED)
    if kubeadm.joined or (written and (written.source or host.node.role == "etcd")):
        today = Release("kubelet", host.kubelet_version) if host.kubelet_version else kubelet
        is_systemd = [each.has("unset_driver_is_systemd_at_upgrade") for each in (today, kubelet) if each]
        if own and written and written.source is None and own.layout == "kubeadm" and is_systemd == [False, True]:
            return Setting("systemd")
        return written
    return _driver_at_join(host, runtime, kubelet)


def _rewritten(host: Host, key: str) -> Drift | None:
    """A key of the kubelet's config that the coming upgrade will put back to the ConfigMap's value."""
    if host.wanted.target in (None, host.kubelet_version):
        return None
    return next((one for one in kubeadm_step.drift(host) if (one.component, one.setting) == ("kubelet", key)), None)


def _driver_at_join(host: Host, runtime: Runtime, kubelet: Release | None) -> Setting | None:
    given = host.node.kubeadm.given
    flags = [flag for flag in given.extra_args.get("kubelet", []) if flag.name == "cgroup-driver"] if given else []
    if flags and flags[-1].value:
        return Setting(flags[-1].value, flags[-1].source)
    if host.node.kubespray or kubelet is None:
        return None  # kubespray writes both sides
    if runtime.dockershim and not kubelet.has("unset_driver_is_systemd_at_init"):
        return runtime.cgroup_driver  # kubeadm asks Docker
    stored = host.cluster.config if host.cluster.version else None  # `join` takes the cluster's, whatever its file says
    config = stored if host.cluster.version else given
    if config and config.kubelet_cgroup_driver:
        return config.kubelet_cgroup_driver
    if host.cluster.version:
        admin = host.cluster.admin or next(iter(host.cluster.hosts), None)
        member = admin.node.kubelet if admin and admin.node.kubeadm.joined else None
        return Setting(member.config.get("cgroupDriver", "cgroupfs")) if member and member.config else None
    return Setting("systemd" if kubelet.has("unset_driver_is_systemd_at_init") else "cgroupfs")


def kubelet_boolean(host: Host, key: str, flag_name: str) -> bool | None:
    """A boolean of the kubelet, from its flag, its config, or the file that `init` will be given."""
    kubelet, given = host.node.kubelet, host.node.kubeadm.given
    to_come = given.extra_args.get("kubelet", []) if given and not host.node.kubeadm.joined else []
    flag = next(
        (flag for flag in reversed([*to_come, *(kubelet.flags if kubelet else ())]) if flag.name == flag_name), None
    )
    if flag:
        return True if flag.value is None else BOOLEANS.get(flag.value)
    drift = _rewritten(host, key)
    if drift and kubelet and kubelet.config.get(key) == BOOLEANS.get(drift.found or ""):
        return BOOLEANS.get(drift.stored or "")
    if host.node.kubeadm.joined or host.node.role == "etcd" or not host.cluster.version:
        value = kubelet.config.get(key) if kubelet else None
        return value if isinstance(value, bool) or not given else given.kubelet_switches.get(key)
    member = host.cluster.admin.node.kubelet if host.cluster.admin else None
    return member.config.get(key) if member else None
