# SPDX-License-Identifier: GPL-3.0-or-later
"""The kubelet, as systemd would start it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

from .base import Flag, Gate, Problem, Process, Setting, Source

FLAGS_FILE = "/var/lib/kubelet/kubeadm-flags.env"
INSTANCE_CONFIG = "/var/lib/kubelet/instance-config.yaml"
KUBEADM_VARIABLE = "KUBELET_KUBEADM_ARGS"
ENDPOINT_FLAG = "container-runtime-endpoint"


@dataclass(frozen=True)
class FlagsFile:
    """kubeadm-flags.env, as kubeadm reads it during an upgrade. Its reader is much simpler than systemd's."""

    named: bool = False  # the unit loads it
    missing: bool = False
    rejected: Problem | None = None
    garbled: Problem | None = None  # kubeadm would write back other flags than systemd reads
    empty: bool = False
    endpoint: Setting | None = None


@dataclass(frozen=True)
class InstanceConfig:
    """instance-config.yaml: kubeadm's record of the CRI socket. The kubelet never reads it."""

    endpoint: Setting | None = None
    problem: Problem | None = None


@dataclass(frozen=True)
class Checkpoint:
    """The state that the CPU or memory manager left on disk."""

    file: str
    setting: str  # the field of the config that chooses this manager's policy
    policy: str | None = None
    problem: Problem | None = None


@dataclass(frozen=True)
class Kubelet:
    version: str | None = None  # of the binary that the unit starts, as it prints it, without the `v`
    binary: str | None = None
    layout: str = "kubeadm"  # kubeadm, kubespray or other
    args: list[str] = field(default_factory=list)  # without the program, secrets masked
    flags: list[Flag] = field(default_factory=list)
    config_file: str | None = None
    config: dict[str, Any] = field(default_factory=dict)  # --config with --config-dir merged into it
    kubeconfig: str | None = None
    static_pod_folder: str | None = None
    endpoint: Setting | None = None  # None under dockershim, or where nothing says yet
    cgroup_driver: Setting | None = None
    gates: list[Gate] = field(default_factory=list)
    problem: Problem | None = None
    overridden_by: Source | None = None  # the drop-in whose ExecStart loses kubeadm's arguments
    lost: list[str] = field(default_factory=list)  # the arguments that it loses, such as --config
    displaced: Setting | None = None  # the version of kubespray's binary, where a drop-in starts another
    hidden_gates: list[Gate] = field(default_factory=list)  # of --config: overridden later, but checked on loading
    ignored: list[Problem] = field(default_factory=list)  # lines that systemd ignores, and flags with them
    unknown_flags: list[str] = field(default_factory=list)  # not in our data, and refused by the binary itself
    config_files: list[str] = field(default_factory=list)  # in the order of loading
    flags_file: FlagsFile = field(default_factory=FlagsFile)
    instance: InstanceConfig | None = None
    socket_exists: bool | None = None  # of `endpoint`; None under lockstep_root
    running: Process | None = None
    pending: Problem | None = None  # an edit that the running kubelet has not loaded
    # edit: somebody changed the command line. newer-config: it is the same, but a config file is younger than the
    # process. kubeadm: all that differs is the work of `kubeadm upgrade`, which expects a restart to follow.
    pending_kind: Literal["edit", "newer-config", "kubeadm"] | None = None
    pending_flags: list[str] = field(default_factory=list)  # the names that somebody changed; "" is a stray word
    newer_config: str | None = None  # a config file that somebody other than kubeadm wrote since the start
    choices: dict[str, Setting] | None = None  # fields with a fixed set of values, after flags, by their dotted path
    checkpoints: list[Checkpoint] | None = None  # None also where the config that they must fit is not known

    def flag(self, name: str) -> Flag | None:
        """The occurrence that wins."""
        return next((flag for flag in reversed(self.flags) if flag.name == name), None)
