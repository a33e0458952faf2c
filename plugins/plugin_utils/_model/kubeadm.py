# SPDX-License-Identifier: GPL-3.0-or-later
"""What kubeadm left on a host, what it stored in the cluster, and what the API server says."""

from __future__ import annotations

from dataclasses import dataclass, field

from .base import Flag, Gate, Problem, Setting, Source


@dataclass(frozen=True)
class KubeadmConfig:
    """The stored ClusterConfiguration, or the file that `init` or `join` will be given."""

    source: Source
    api_version: str = ""  # such as v1beta4
    version: Setting | None = None
    repository: Setting | None = None
    dns_repository: Setting | None = None
    dns_tag: Setting | None = None
    etcd_repository: Setting | None = None
    etcd_tag: Setting | None = None
    external_etcd: bool = False
    dns_disabled: bool = False
    proxy_disabled: bool = False
    extra_args: dict[str, list[Flag]] = field(default_factory=dict)  # by component; `kubelet` only in a file
    gates: list[Gate] = field(default_factory=list)
    cri_socket: Setting | None = None  # only in a file
    kubelet_cgroup_driver: Setting | None = None
    problem: Problem | None = None


@dataclass(frozen=True)
class StaticPod:
    name: str
    source: Source
    image: Setting | None = None
    flags: list[Flag] = field(default_factory=list)  # secrets masked
    gates: list[Gate] = field(default_factory=list)


@dataclass(frozen=True)
class ApiNode:
    name: str
    ready: bool = False
    schedulable: bool = True  # could take kubeadm's health-check Job
    control_plane: bool = False
    kubelet_version: str | None = None
    cri_socket: str | None = None  # kubeadm's annotation


@dataclass(frozen=True)
class Api:
    """What one host could learn from the API server. None marks what its kubeconfig may not read."""

    kubeconfig: str
    admin: bool = False
    problem: Problem | None = None
    version: str | None = None
    stored: KubeadmConfig | None = None
    own_node: ApiNode | None = None
    nodes: list[ApiNode] | None = None
    gates: list[Gate] = field(default_factory=list)  # of the kubelet-config and kube-proxy ConfigMaps


@dataclass(frozen=True)
class Kubeadm:
    version: str | None = None  # of the installed binary
    binary: str | None = None
    joined: bool = False
    ca: str | None = None  # fingerprint of the cluster CA
    server: str | None = None  # host:port
    node_name: str | None = None
    pods: list[StaticPod] = field(default_factory=list)
    given: KubeadmConfig | None = None  # lockstep_kubeadm_config
    api: Api | None = None  # None on a tree, and before joining

    def pod(self, name: str) -> StaticPod | None:
        return next((pod for pod in self.pods if pod.name == name), None)
