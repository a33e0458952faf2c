# SPDX-License-Identifier: GPL-3.0-or-later
"""Call the module node_rehearse, and bring the target's kubeadm and kubelet to a node."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ansible.errors import AnsibleConnectionFailure, AnsibleError

from ...module_utils._common._process import NodeError
from .._base import version as _version
from .._base.errors import BadInput, CannotRepair, present
from .._model.evidence import Evidence
from .._model.fleet import Host
from .._policy.packages.supply import MANAGERS, Need
from .._policy.probes import packages as package_probe
from . import orphan
from .task import Task

if TYPE_CHECKING:
    from ...module_utils._common._protocol import ProgramFile, ProgramPackages, ProgramsRequest


def call(task: Task, operation: str, request: Mapping[str, Any]) -> Any:
    """Raises NodeError, or AnsibleConnectionFailure."""
    with orphan.ending_with_playbook():
        return task.call("node_rehearse", {**request, "operation": operation})


def fetch_programs(
    task: Task,
    host: Host,
    evidence: Evidence,
    version: str,
    names: list[str],
    downloads: Mapping[str, ProgramFile] | None = None,
) -> dict[str, str]:
    """By name, the path of each binary on the node. `downloads` are kubespray's, which take the place of packages.

    Raises NodeError if they cannot be had, and BadInput if lockstep_programs_dir lacks them.
    """
    directory = task.setting("programs_dir")
    if directory:
        arch = present(host.node.machine).arch
        return _upload(task, version, {name: local_program(directory, version, arch, name) for name in names})
    # The upgrade keeps a binary that has the version already.
    installed = {"kubeadm": host.node.kubeadm, "kubelet": host.node.kubelet}
    paths = {
        name: program.binary
        for name in names
        if (program := installed[name]) and program.binary and program.version == version
    }
    request: ProgramsRequest = {"version": version, "names": [name for name in names if name not in paths]}
    if not request["names"]:
        return paths
    if downloads:
        request["files"] = dict(downloads)
    else:
        request["packages"] = _packages(host, evidence, version)
    return {**paths, **call(task, "programs", request)}


def local_program(directory: str, version: str, arch: str, name: str) -> tuple[str, str]:
    """A binary's path in lockstep_programs_dir, and its checksum, which must be that of a `.sha256` file beside it."""
    path = os.path.abspath(os.path.join(os.path.expanduser(directory), f"v{version}", arch, name))
    digest = hashlib.sha256()
    try:
        with open(path, "rb") as stream:
            while chunk := stream.read(1 << 20):
                digest.update(chunk)
        if os.path.lexists(f"{path}.sha256"):
            with open(f"{path}.sha256", errors="replace") as published:
                if published.read().lower().split()[:1] != [digest.hexdigest()]:
                    raise BadInput(f"lockstep_programs_dir: {path} does not have the checksum in {name}.sha256")
    except OSError as error:
        url = f"https://dl.k8s.io/release/v{version}/bin/linux/{arch}/{name}"
        raise BadInput(
            f"lockstep_programs_dir: cannot read {error.filename}: {error.strerror}. Upstream's binary is {url}"
        ) from None
    return path, f"sha256:{digest.hexdigest()}"


def _upload(task: Task, version: str, local: dict[str, tuple[str, str]]) -> dict[str, str]:
    files: dict[str, ProgramFile] = {name: {"checksum": checksum} for name, (_, checksum) in local.items()}
    request: ProgramsRequest = {"version": version, "names": list(local), "files": files}
    paths: dict[str, str] = call(task, "programs", request)
    if paths.keys() == local.keys():
        return paths
    directory = task.action._connection._shell.tmpdir or task.action._make_tmp_path()
    for name in local.keys() - paths.keys():
        try:
            files[name]["upload"] = task.action._transfer_file(local[name][0], os.path.join(directory, name))
        except AnsibleConnectionFailure:
            raise
        except AnsibleError:
            raise NodeError(f"cannot upload {name} to {directory}, which may be full") from None
    uploaded: dict[str, str] = call(task, "programs", request)
    if uploaded.keys() != local.keys():
        raise NodeError("another run has replaced the node's cached programs")
    return uploaded


def _packages(host: Host, evidence: Evidence, version: str) -> ProgramPackages:
    """The node's sources, as the upgrade would switch them to the version's minor."""
    if not host.node.packages or host.node.packages.manager not in MANAGERS:
        raise NodeError("neither apt nor dnf installed Kubernetes here: set lockstep_programs_dir")
    need = Need(present(_version.parse(version)), ())
    try:
        probe = package_probe.request(host, evidence, [need])
    except CannotRepair as error:
        raise NodeError(str(error)) from None
    minor = probe["minors"][need.version.short]
    return {"manager": probe["manager"], "source_sets": minor["source_sets"], "enable": minor["enable"]}
