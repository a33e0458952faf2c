# SPDX-License-Identifier: GPL-3.0-or-later
"""kubeadm's step on a host: which command it is, its command line, and what it would lose."""

from __future__ import annotations

from .._base import version
from .._base.errors import present
from .._data import components
from .._data.load import load
from .._formats.flags import gate_entries
from .._model.fleet import Host
from .._model.kubeadm import Drift, KubeadmStep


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
    """Whether an upgrade is asked for, and has yet to come to this host."""
    target = host.wanted.target
    return target is not None and not target == host.cluster.version == host.kubelet_version


def is_loss(host: Host, one: Drift) -> bool:
    """Whether the host would lose a setting that is not known to be harmless."""
    if one.vital:
        return True
    if one.found is None or one.setting in load("kubeadm-defaults")["harmless"]:
        return False
    return not (host.wanted.target and _is_refused(one, host.wanted.target.minor_version))


def _is_refused(one: Drift, minor_version: version.MinorVersion) -> bool:
    """What the target does not start with cannot be kept."""
    if one.setting == "--feature-gates" or one.setting.startswith("featureGates."):
        gates = gate_entries(f"{one.setting.partition('.')[2]}={one.found}" if "." in one.setting else one.found or "")
        return all(components.gate_refusal(one.component, name, bool(on), minor_version) for name, on in gates)
    return (
        one.setting.startswith("--")
        and components.flag_refusal(one.component, one.setting[2:], minor_version) is not None
    )
