# SPDX-License-Identifier: GPL-3.0-or-later
"""What kubeadm left on a host, what it stored in the cluster, and what the API server says."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from .base import Flag, Gate, Problem, Setting, Source

MANIFESTS = "/etc/kubernetes/manifests"
CONTROL_PLANE = ("kube-apiserver", "kube-controller-manager", "kube-scheduler")
COMPONENTS = (*CONTROL_PLANE, "etcd")

# The `setting` of a Drift for etcd's data directory. Saved reports hold these words.
DATA_DIRECTORY = "data folder"

SettingKind = Literal["flag", "volume", "env", "resource", "container", "data-directory", "field"]
_PREFIXES: dict[SettingKind, str] = {
    "flag": "--",
    "volume": "volume ",
    "env": "env ",
    "resource": "resources.",
    "container": "container ",
}


def split_setting(setting: str) -> tuple[SettingKind, str]:
    """The kind and the name in a Drift's `setting`: `--v` gives ("flag", "v"), and `env TZ` gives ("env", "TZ")."""
    for kind, prefix in _PREFIXES.items():
        if setting.startswith(prefix):
            return kind, setting.removeprefix(prefix)
    return "data-directory" if setting == DATA_DIRECTORY else "field", setting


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
    kubelet_switches: dict[str, bool] = field(default_factory=dict)  # only in a file: failSwapOn and the like
    problem: Problem | None = None
    own_gates: list[Setting] | None = None  # the names in kubeadm's own featureGates
    endpoint: Setting | None = None  # controlPlaneEndpoint


@dataclass(frozen=True)
class StaticPod:
    name: str
    source: Source
    image: Setting | None = None
    flags: list[Flag] = field(default_factory=list)  # secrets masked
    gates: list[Gate] = field(default_factory=list)
    defaulted: bool = False  # the API's defaults are spelled out, as kubeadm 1.28.0 to 1.28.2 wrote them
    problem: Problem | None = None  # of one of kubeadm's own manifests, which then has no other facts
    mistyped: Problem | None = None  # a field that the kubelet cannot decode
    api_reference: Setting | None = None  # the name of a field that refers to a Secret or another object


@dataclass(frozen=True)
class MissingPath:
    """A path that a program is told to use, and cannot."""

    path: str  # on the host, unless no volume leads there
    user: str  # kubelet, kubeadm, or a static pod
    setting: str
    source: Source | None = None
    fault: Literal["missing", "directory", "file", "unmounted"] = "missing"


@dataclass(frozen=True)
class Preflight:
    """What kubeadm would find on a host that has not joined."""

    joins: bool | None = None  # by the given file; False is `init`
    control_plane: bool | None = None  # by a JoinConfiguration
    ignored: list[str] = field(default_factory=list)  # its ignorePreflightErrors, in lower case
    manifests: list[str] = field(default_factory=list)  # those of kubeadm's that exist
    bootstrap_kubeconfig: bool = False
    authority: str | None = None  # the cluster CA's file, if it exists
    etcd_data: str | None = None  # etcd's data directory, if it holds anything
    api_port: int = 6443
    unit: str | None = None  # the kubelet's unit file
    proxied: Setting | None = None  # the API server's host, if the kubelet would reach it through a proxy
    forwards: bool | None = None  # this and the rest are None under lockstep_root
    ports: list[int] | None = None  # on which a program listens at every address
    absent_programs: list[str] | None = None


@dataclass(frozen=True)
class Duplicate:
    """A second file that defines a static pod."""

    pod: str
    original: str
    copy: str


@dataclass(frozen=True)
class Certificate:
    source: Source
    user: Literal["kubelet", "control-plane", "authority"]
    not_before: float = 0
    not_after: float = 0
    embedded: bool = False  # in a kubeconfig
    rotates: bool = False  # the kubelet replaces it by itself
    problem: Problem | None = None


@dataclass(frozen=True)
class Drift:
    """One setting that the next upgrade would write differently. None is unset; secrets are masked."""

    component: str
    setting: str
    found: str | None
    stored: str | None
    source: Source
    vital: bool = False  # encryption, authentication or etcd's data depends on it
    commands: list[str] | None = None  # those of `kubeadm upgrade` that would do so; None is all
    patches: str | None = None  # a directory on the host whose patches would keep it, if kubeadm were given them

    @property
    def kind(self) -> SettingKind:
        """A `field` is one of the pod's spec, or of the kubelet's configuration."""
        return split_setting(self.setting)[0]

    @property
    def name(self) -> str:
        """The flag without its dashes, the volume's path, or the name of the variable, container or field."""
        return split_setting(self.setting)[1]


@dataclass(frozen=True)
class KubeadmStep:
    """What `kubeadm upgrade apply` or `node` is given on this host. The audit judges it, and the upgrade runs it."""

    arguments: list[str] = field(default_factory=list)  # all but the command, the version and --yes
    config: str | None = None
    patches: str | None = None
    leaves: list[str] = field(default_factory=list)  # components that it is set to skip, `kubelet` too
    problems: list[Problem] = field(default_factory=list)  # of the config file and the patches
    for_workers: bool = False  # the config file has settings for this command that a worker would miss
    ignored: list[str] | None = None  # the preflight errors that it ignores, in lower case
    skipped: list[str] | None = None  # the phases that it skips


@dataclass(frozen=True)
class ApiNode:
    name: str
    ready: bool = False
    schedulable: bool = True  # could take kubeadm's health-check Job
    control_plane: bool = False
    kubelet_version: str | None = None
    cri_socket: str | None = None  # kubeadm's annotation
    cordoned: bool = False
    left_cordoned: bool = False  # by a repair of ours that was interrupted
    addresses: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Budget:
    """A PodDisruptionBudget that allows no eviction."""

    name: str  # with its namespace
    pods: int = 0
    healthy: int = 0
    needed: int = 0
    unhealthy_policy: str | None = None


@dataclass(frozen=True)
class MirrorPod:
    """A control-plane pod, as its kubelet reports it."""

    component: str | None = None
    node: str | None = None
    stopped: str | None = None  # why its container does not run
    restarts: int = 0


@dataclass(frozen=True)
class OwnServer:
    """The API server on this very host."""

    version: str | None = None
    failing: list[str] = field(default_factory=list)  # its health checks, such as etcd
    error: str | None = None
    down: bool = False  # False with an error: it may be healthy, and only refuse our credentials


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
    down: bool = False  # `problem` is that nothing answers at the cluster's address
    admin_problem: Problem | None = None  # why the kubeconfig that was meant for cluster-wide reads was not used
    denied: list[str] = field(default_factory=list)  # parts that the credentials may not read
    absent: list[str] = field(default_factory=list)  # parts that do not exist, such as node or kubeadm_config
    own_server: OwnServer | None = None
    kubelet_problem: Problem | None = None  # of the kubelet-config ConfigMap
    kubelet_tuned: bool = False  # that ConfigMap holds more than kubeadm's defaults
    pods: list[MirrorPod] | None = None
    budgets: list[Budget] | None = None  # only in reports of 0.1.1
    coredns_image: str | None = None
    corefile: list[str] = field(default_factory=list)  # the names in it: `PLUGIN` and `PLUGIN OPTION`
    mistyped: list[Problem] | None = None  # in the kubelet-config and kube-proxy ConfigMaps
    unread: dict[str, Problem] | None = None  # the parts that were refused, or that failed


@dataclass(frozen=True)
class Kubeadm:
    version: str | None = None  # of the installed binary
    binary: str | None = None
    joined: bool = False
    ca: str | None = None  # fingerprint of the cluster CA
    server: str | None = None  # host:port; before `join`, the one that its file names
    node_name: str | None = None
    pods: list[StaticPod] = field(default_factory=list)
    given: KubeadmConfig | None = None  # lockstep_kubeadm_config
    api: Api | None = None  # None under lockstep_root, and before joining
    hostname: str | None = None
    duplicates: list[Duplicate] = field(default_factory=list)  # left out of `pods`
    unread_manifests: list[Problem] = field(default_factory=list)
    certificates: list[Certificate] = field(default_factory=list)
    drift: list[Drift] = field(default_factory=list)
    steps: dict[str, KubeadmStep] | None = None  # by command; none before joining, or under kubespray
    lost: list[Drift] | None = None  # by an upgrade of ours that is not verified: `found` is as it was before
    missing_paths: list[MissingPath] | None = None
    preflight: Preflight | None = None  # None once the host has joined
    etcd_certificates: list[str] | None = None  # the files beside the API server's for etcd; only under lockstep_root

    def pod(self, name: str) -> StaticPod | None:
        return next((pod for pod in self.pods if pod.name == name), None)
