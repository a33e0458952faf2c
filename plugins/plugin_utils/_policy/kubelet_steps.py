# SPDX-License-Identifier: GPL-3.0-or-later
"""What the coming `kubeadm upgrade` does to a host's kubelet files. Checks and fixes must agree on this."""

from __future__ import annotations

from .._base.version import MinorVersion, Version
from .._data import components
from .._data.components import FlagsFileEdit
from .._model.base import Flag
from .._model.fleet import Host
from .._model.kubelet import FLAGS_FILE, Kubelet
from .._model.node import Node


def visible_kubelet(host: Host) -> Kubelet | None:
    """The kubelet, unless a drop-in overrides its command line. That drop-in has a finding of its own."""
    kubelet = host.node.kubelet
    return None if kubelet is None or (kubelet.overridden_by and not is_standalone(host.node)) else kubelet


def is_standalone(node: Node) -> bool:
    """Whether the kubelet has work of its own, outside any cluster."""
    return node.role == "etcd" or (not node.kubeadm.joined and runs_static_pods(node))


def runs_static_pods(node: Node) -> bool:
    """A manifest that cannot be read counts, and so does a URL of manifests."""
    kubelet, kubeadm = node.kubelet, node.kubeadm
    if kubelet is None:
        return False
    from_files = kubelet.static_pod_folder and (kubeadm.pods or kubeadm.unread_manifests)
    return bool(from_files or kubelet.flag("manifest-url") or kubelet.config.get("staticPodURL"))


def next_minor(minor_version: MinorVersion) -> MinorVersion:
    return (minor_version[0], minor_version[1] + 1)


def is_upgraded_by_kubeadm(host: Host) -> bool:
    """kubespray upgrades a worker without kubeadm, and a worker with a unit of its own was never kubeadm's."""
    node = host.node
    kubeadms = node.kubelet is not None and node.kubelet.layout == "kubeadm"
    return node.kubeadm.joined and (kubeadms or node.role == "control_plane")


def flags_file_edit(host: Host, version: Version | None) -> FlagsFileEdit | None:
    """What an upgrade to `version` would do to this host's kubeadm-flags.env, if it opens the file at all."""
    kubelet = host.node.kubelet
    edit = components.flags_file_edits().get(version.minor_version) if version else None
    if kubelet is None or edit is None or not is_upgraded_by_kubeadm(host):
        return None
    return None if edit.into_instance_config and kubelet.instance else edit


def coming_version(host: Host) -> Version | None:
    """The target, or with none the first release of the next minor."""
    today = host.cluster.version or host.kubelet_version
    return host.wanted.target or (Version(*next_minor(today.minor_version)) if today else None)


def fails_on_empty_flags_file(host: Host, version: Version | None) -> bool:
    edit = flags_file_edit(host, version)
    return edit is not None and version is not None and edit.fails_on_empty(version)


def kubeadm_takes_out(host: Host, flag: Flag, minor_version: MinorVersion) -> bool:
    """Whether a coming upgrade of this host removes the flag before a kubelet of this minor version reads it."""
    today = host.kubelet_version or host.cluster.version
    if today is None or not host.node.kubeadm.joined or flag.source is None or flag.source.file != FLAGS_FILE:
        return False
    # A node that lags goes straight to the cluster's next version, and no kubeadm in between runs on it.
    cluster, goal = host.cluster.version, host.wanted.target or host.cluster.version or today
    first = min(goal.minor_version, next_minor(cluster.minor_version)) if cluster else goal.minor_version
    return any(
        edit.takes_out == flag.name and today.minor_version < minor and first <= minor <= minor_version
        for minor, edit in components.flags_file_edits().items()
    )
