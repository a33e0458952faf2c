# SPDX-License-Identifier: GPL-3.0-or-later
"""What a kubespray run would give a host."""

from __future__ import annotations

from dataclasses import dataclass, field

from .._base import version as _version
from .._base.version import Version
from .assertion import Assertion
from .base import Flag, Gate, Problem, Setting, Source
from .faults import Observation
from .kubeadm import KubeadmConfig
from .kubelet import Kubelet
from .runtime import Runtime


@dataclass(frozen=True)
class Variable:
    """A variable that the inventory sets. Only its shape is kept, unless it is a version, a repository or a runtime."""

    source: Source
    kind: str = "text"  # text, float, list, mapping, other, or empty for anything false
    value: str | None = None
    default: str | None = None  # what kubespray would use without it


@dataclass(frozen=True)
class Origin:
    """An inventory variable that a rendered file is made from."""

    source: Source
    entries: dict[str, Source] = field(default_factory=dict)  # its keys, flags and gates, by name


@dataclass(frozen=True)
class Future:
    """The parts of a node that kubespray replaces, as they will be. Without a checkout, only an outline of them."""

    files: list[str] = field(default_factory=list)  # the paths that were rendered
    kubelet: Kubelet | None = None
    runtime: Runtime | None = None
    kubeadm: KubeadmConfig | None = None  # on a control-plane host
    lines: dict[str, list[str]] = field(default_factory=dict)  # by PATH:LINE, the inventory variables behind it
    origins: dict[str, Origin] = field(default_factory=dict)  # of those variables, and of the versions that it pins
    unrendered: list[Problem] = field(default_factory=list)
    displaced: Setting | None = None  # the program that a drop-in starts in place of kubespray's kubelet

    def trace(self, names: list[str], words: list[str]) -> tuple[str, str | None, Source]:
        """Of some variables, the one with an entry among these words, else the first; that entry; and its place."""
        entries = ((name, word) for word in words for name in names if word in self.origins[name].entries)
        name, entry = next(entries, (names[0], None))
        return name, entry, self.origins[name].entries[entry] if entry else self.origins[name].source


@dataclass(frozen=True)
class Drain:
    options: list[str]  # kubectl's, of the last attempt
    enabled: bool = True
    always: bool = False  # also if the Node is cordoned or not Ready
    must_succeed: bool = True


@dataclass(frozen=True)
class Kubespray:
    """Sources are inventory files; a setting without one is the checkout's default."""

    release: str | None = None  # None: no checkout is at hand
    version: Setting | None = None
    repository: Setting | None = None
    pause_image: Setting | None = None
    runtime: Setting | None = None  # named as Runtime.name is
    kubelet_flags: list[Flag] = field(default_factory=list)  # this and `gates`: only without a checkout
    gates: list[Gate] = field(default_factory=list)
    extra_args: dict[str, list[Flag]] = field(default_factory=dict)  # by control-plane component
    other_repositories: list[Setting] = field(default_factory=list)  # the inventory's, of single images
    images: list[str] | None = None  # what the host needs besides the pause image; None without a checkout
    images_copied: bool = False  # kubespray pulls elsewhere, and copies the images to the nodes
    gating: bool = False  # kubespray's plays follow in this very run
    variables: dict[str, Variable] = field(default_factory=dict)
    unresolved: list[Problem] = field(default_factory=list)  # templates that give no value
    unfetchable: list[str] = field(default_factory=list)  # variables that name a version with no checksum
    refused: list[str] = field(default_factory=list)  # only in reports of 0.1.1: variables that kubespray rejects
    oldest_version: str | None = None  # only in reports of 0.1.1
    only_old_groups: bool = False  # its hyphenated groups do not lead into k8s_cluster
    allows_cgroup_v1: bool = False  # the kubelet will get `failCgroupV1: false`
    skips_system_check: bool = False  # kubeadm is told to ignore SystemVerification
    ignored: list[str] | None = None  # kubeadm_ignore_preflight_errors, in lower case
    faults: dict[str, Observation] | None = None  # by row of _data/tables/faults.yml; None: not collected
    future: Future | None = None
    variables_file: str | None = None  # where a variable for the whole cluster can be added; it may not exist yet
    assertions: list[Assertion] | None = None  # the checkout's own that fail or were not checked
    drain: Drain | None = None
    skipped: list[str] | None = None  # the phases of kubeadm that it skips
    etcd_version: Setting | None = None  # on a control-plane host; None: not known

    def installs(self, version: Version | None) -> bool:
        """Whether `pause_image` and `images`, which follow from kube_version, hold for this version."""
        return self.version is None or _version.parse(self.version.value) == version
