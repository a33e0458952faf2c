# SPDX-License-Identifier: GPL-3.0-or-later
"""The container runtime that a kubelet uses."""

from __future__ import annotations

from dataclasses import dataclass, field

from .base import Problem, Process, Setting, Source

# The values of `Ignored.subject`. Saved reports hold these words.
PAUSE_IMAGE = "pause image"
CGROUP_DRIVER = "cgroup driver"
REGISTRY = "registry"


@dataclass(frozen=True)
class Ignored:
    """A setting that is written down and has no effect."""

    subject: str  # PAUSE_IMAGE, CGROUP_DRIVER or REGISTRY
    reason: str  # ends the sentence "it has no effect, because ..."
    source: Source
    value: str | None = None  # never of a registry setting, which may be secret
    overridden: bool = False  # by the same setting in a later place, which may be just what was meant
    remedy: str | None = None  # where moving the setting is not the answer


@dataclass(frozen=True)
class Runtime:
    """What the files give at the next start, and how the running daemon differs."""

    name: str  # containerd, cri-o or docker
    version: str | None = None
    unit: str = ""  # the service that reads the pause image: containerd, crio, cri-docker, or kubelet for dockershim
    binary: str | None = None  # of `unit`; None under dockershim
    endpoint: str | None = None  # None under dockershim
    loads: bool | None = True  # None: could not be learned
    cri_enabled: bool | None = True
    problem: Problem | None = None  # why it does not load, has no CRI, or starts no pod
    disabled_by: Source | None = None  # where CRI is disabled on purpose
    sandbox_image: Setting | None = None
    cgroup_driver: Setting | None = None  # what pods get
    reported_driver: str | None = None  # what it reports to a kubelet that asks; None if it does not answer
    shim_version: str | None = None  # of cri-dockerd
    config_file: str | None = None  # the main file, whether or not it exists
    config_dir: str | None = None  # CRI-O's directory of drop-ins, whether or not it exists
    files: list[str] = field(default_factory=list)  # in the order of loading
    pause_overridden: bool = False  # a flag or variable gives the pause image, which CRI-O forgets at a reload
    ignored: list[Ignored] = field(default_factory=list)
    running: Process | None = None
    pending: Problem | None = None  # an edit that the running daemon has not loaded
    pending_unit: str | None = None  # the service that has not loaded it: `unit`, or docker
    silence: Problem | None = None  # it does not answer over CRI; certain if no edit is waiting that would explain it
    oci_runtime: str | None = None  # the binary of the default runtime handler: a path, or a name on PATH
    hosts_files: dict[str, Problem | None] | None = None  # by registry or `_default`: what containerd leaves out
    broken_handlers: list[Problem] | None = None  # why one that is not the default could start no pod
    deprecated: list[Source] | None = None  # containerd's registry.mirrors and registry.configs.*.tls, while in effect
    image_service: str | None = None  # another socket that a worker pulls through; kubeadm and the runtime do not

    def hosts_problem(self, registry: str) -> Problem | None:
        files = self.hosts_files or {}
        return files.get(registry, files.get("_default"))

    @property
    def usable(self) -> bool:
        """False hides the host's other runtime and pause checks."""
        return bool(self.loads and self.cri_enabled)

    @property
    def dockershim(self) -> bool:
        return self.unit == "kubelet"

    @property
    def title(self) -> str:
        """The name of the program that starts the sandboxes, as people write it."""
        if self.name == "docker":
            return "dockershim" if self.dockershim else "cri-dockerd"
        return "CRI-O" if self.name == "cri-o" else self.name
