# SPDX-License-Identifier: GPL-3.0-or-later
"""Which `kubeadm upgrade` command runs on a host, with which arguments, and which settings it would lose."""

from __future__ import annotations

from .._base import version
from .._base.errors import present
from .._data import components
from .._data.load import load
from .._formats.flags import gate_entries
from .._model.base import Flag
from .._model.fleet import Host
from .._model.kubeadm import Drift, KubeadmStep
from .kubelet_steps import kubeadm_takes_out, visible_kubelet
from .startup import flag_refusal

# Most keys of the kubelet's config file have the name of their flag, as maxPods has that of --max-pods.
_FLAGS_NAMED_OTHERWISE = {
    "enableContentionProfiling": "contention-profiling",
    "eventRecordQPS": "event-qps",
    "imageGCHighThresholdPercent": "image-gc-high-threshold",
    "imageGCLowThresholdPercent": "image-gc-low-threshold",
    "imageMinimumGCAge": "minimum-image-ttl-duration",
    "logging.verbosity": "v",
    "registryPullQPS": "registry-qps",
    "reservedSystemCPUs": "reserved-cpus",
    "serverTLSBootstrap": "rotate-server-certificates",
    "staticPodPath": "pod-manifest-path",
    "staticPodURL": "manifest-url",
}


def arguments(host: Host, command: str) -> list[str]:
    """Every argument after `kubeadm`, for the command `apply` or `node`."""
    own = [f"v{host.wanted.target}", "--yes"] if command == "apply" else []
    return ["upgrade", command, *own, *present(host.node.kubeadm.steps)[command].arguments]


def steps(host: Host) -> dict[str, KubeadmStep]:
    """The steps that an upgrade may run on this host, by command. The first control plane runs `apply`."""
    read, cluster = host.node.kubeadm.steps or {}, host.cluster
    if "apply" not in read:
        return read
    control_planes = [each for each in cluster.hosts if "apply" in (each.node.kubeadm.steps or {})]
    upgraded = [each for each in control_planes if cluster.api_servers.get(each.name) == cluster.target]
    names = {each.node.kubeadm.node_name for each in control_planes}
    if any(node.control_plane and node.name not in names for node in (cluster.api and cluster.api.nodes) or ()):
        return read  # this run does not know which is the first
    command = "apply" if host.name == (upgraded or control_planes or [host])[0].name else "node"
    return {command: read[command]}


def drift(host: Host) -> list[Drift]:
    """What the host's own step would write differently."""
    commands = steps(host).keys()
    return [one for one in host.node.kubeadm.drift if one.commands is None or commands & set(one.commands)]


def is_due(host: Host) -> bool:
    """Whether an upgrade is asked for, and has not yet been finished on this host."""
    target = host.wanted.target
    return target is not None and not target == host.cluster.version == host.kubelet_version


def is_loss(host: Host, one: Drift) -> bool:
    """Whether the host would lose a setting that is not known to be harmless."""
    if one.vital:
        return True
    if one.found is None or one.setting in load("kubeadm-defaults")["harmless"]:
        return False
    if host.wanted.target and _is_refused(one, host.wanted.target.minor_version):
        return False
    return not is_overridden(host, one)


def is_overridden(host: Host, one: Drift) -> bool:
    """Whether a flag takes precedence over this key of the kubelet's config file, before the upgrade and after it."""
    kubelet, target = visible_kubelet(host), host.wanted.target or host.kubelet_version
    if one.component != "kubelet" or kubelet is None or target is None:
        return False
    return any(
        _overrides(flag, one.setting)
        and not flag_refusal("kubelet", flag, target.minor_version)
        and not kubeadm_takes_out(host, flag, target.minor_version)
        for flag in kubelet.flags
    )


def _overrides(flag: Flag, setting: str) -> bool:
    """The kubelet merges --feature-gates with its config file. Any other flag replaces a whole map."""
    key, _, rest = setting.partition(".")
    if key == "featureGates":
        return flag.name == "feature-gates" and any(name == rest for name, _ in gate_entries(flag.value or ""))
    if setting in _FLAGS_NAMED_OTHERWISE:
        return flag.name == _FLAGS_NAMED_OTHERWISE[setting]
    return flag.name.replace("-", "") in (key.lower(), setting.replace(".", "").lower())


def _is_refused(one: Drift, minor_version: version.MinorVersion) -> bool:
    """Whether the target version rejects the setting, so that it could not be kept anyway."""
    if one.setting == "--feature-gates" or one.setting.startswith("featureGates."):
        gates = gate_entries(f"{one.setting.partition('.')[2]}={one.found}" if "." in one.setting else one.found or "")
        return all(components.gate_refusal(one.component, name, bool(on), minor_version) for name, on in gates)
    return one.kind == "flag" and components.flag_refusal(one.component, one.name, minor_version) is not None
