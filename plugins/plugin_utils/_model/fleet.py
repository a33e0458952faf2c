# SPDX-License-Identifier: GPL-3.0-or-later
"""Nodes put in their context: the cluster of each, and what is wanted of it."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

from .._base import version as _version
from .._base.version import Version
from .base import Setting
from .kubeadm import Api, KubeadmConfig
from .node import Node
from .options import Options
from .route import Step


@dataclass(frozen=True)
class Wanted:
    target: Version | None = None  # the version about to be installed, if one was named
    version: Version | None = None  # whose kubeadm decides the images: the target, else the cluster's
    repository: Setting | None = None  # where that kubeadm will pull from
    pause_image: str | None = None  # what the runtime is to use; None where the tag is not known
    kubeadm_pause_image: str | None = None  # what that kubeadm pulls, whatever the runtime uses
    any_patch: bool = False  # only the target's minor version is settled, and its patch is our assumption


@dataclass(eq=False)
class Cluster:
    """Hosts with one cluster CA, and the hosts that are about to join them."""

    name: str
    hosts: list[Host] = field(default_factory=list, repr=False)
    api_servers: dict[str, Version] = field(default_factory=dict)  # by control-plane host
    version: Version | None = None  # the oldest API server's; None before `init`, or if it cannot be learned
    target: Version | None = None  # if it `walks`, that of the first step that is not done
    repository: Setting | None = None  # today's
    config: KubeadmConfig | None = None  # stored; before `init`, the given file
    api: Api | None = None  # the most complete answers that any host got
    admin: Host | None = field(default=None, repr=False)  # the host that got them, if that may change things
    left_out: list[str] = field(default_factory=list)  # hosts of the inventory that this run did not read
    now: float = 0
    is_whole_run: bool = True  # the run read no host of another cluster
    route: list[Step] = field(default_factory=list)  # empty if there is only one step
    at_steps: list[Cluster] = field(default_factory=list, repr=False)  # itself, with each step ahead as its target
    walks: bool = False  # lockstep_through_minors is set, and the cluster is not kubespray's
    is_later_step: bool = False  # other steps of the route come before `target`

    @cached_property
    def by_name(self) -> dict[str, Host]:
        return {host.name: host for host in self.hosts}

    @property
    def steps_ahead(self) -> list[Step]:
        return [step for step in self.route if not step.done]

    @property
    def reached_before(self) -> Version | None:
        """For a later step of a walk, the version that the cluster and the hosts of this run will have by then."""
        earlier = [step.version for step in self.steps_ahead if self.target and step.version < self.target]
        return earlier[-1] if earlier and self.walks else None

    @property
    def final_target(self) -> Version | None:
        return self.route[-1].version if self.route else self.target

    @property
    def half_done(self) -> bool:
        """Whether an upgrade to the target has reached an API server already."""
        return self.target is not None and self.target in (self.version, *self.api_servers.values())


@dataclass(frozen=True, eq=False)
class Host:
    """All that a check may know about one host."""

    node: Node
    options: Options
    cluster: Cluster
    wanted: Wanted

    @property
    def name(self) -> str:
        return self.node.name

    @property
    def kubelet_version(self) -> Version | None:
        return _version.parse(self.node.kubelet.version) if self.node.kubelet else None
