# SPDX-License-Identifier: GPL-3.0-or-later
"""What a rehearsal needs of a kubespray host: its rendered files, its programs' URLs, and its runs of kubeadm."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from ...module_utils._common._process import NodeError
from .._base.errors import present
from .._base.shapes import mapping, mappings, texts
from .._checks.path_missing import KUBESPRAY_WRITES
from .._model.files import Files
from .._model.fleet import Host
from .._model.kubeadm import KubeadmStep
from .._model.rehearsal import Trial
from .._policy.images.repositories import reads_stored_config
from .._rehearsal.kubeadm import DRY_RUN, ETCD_PHASE, Command, Commands
from .checkout import find_checkout
from .inventory import NodeAccess, render_host
from .scope import Scope

if TYPE_CHECKING:
    from ...module_utils._common._protocol import ProgramFile


@dataclass(frozen=True)
class Rendered:
    kubelet_files: dict[str, str]  # by path
    downloads: dict[str, ProgramFile]
    commands: Commands
    step: KubeadmStep


def render(variables: Mapping[str, Any], templar: Any, host: Host, command: Command, access: NodeAccess) -> Rendered:
    """Raises NodeError if it is not known what kubespray will write."""
    kubespray, checkout = present(host.node.kubespray), find_checkout(variables, host.options.kubespray_dir)
    if checkout is None:
        raise NodeError("no kubespray checkout is at hand (run from one, or set lockstep_kubespray_dir)")
    if not kubespray.installs(host.wanted.target):
        raise NodeError(f"kubespray's kube_version is not {host.wanted.target}")
    scope, rendering = render_host(variables, templar, host.node, checkout, access)
    for name, _ in rendering.failures:
        if "kube" in name:  # and not one of the runtime's
            raise NodeError(f"{name} cannot be rendered")
    files = {path: text.content for path, text in rendering.files.items()}
    config = next((path for path in files if posixpath.basename(path) == "kubeadm-config.yaml"), None)
    patches = _patches(scope)
    step = KubeadmStep(config=config, patches=posixpath.dirname(next(iter(patches))) if patches else None)
    commands = Commands([])
    if config:
        commands = Commands(_runs(scope, host, command, step, files[config]), files={config: files[config], **patches})
    return Rendered(
        {path: content for path, content in files.items() if posixpath.basename(path).startswith("kubelet")},
        {name: _download(scope, name) for name in ("kubeadm", "kubelet")},
        commands,
        step,
    )


def in_the_inventory(host: Host, files: Files, trial: Trial) -> Trial:
    """Trace a refusal from its rendered line to its variable. A file that kubespray has yet to write is no fault."""
    future = present(present(host.node.kubespray).future)
    if trial.outcome != "refused":
        return trial
    for path in re.findall(r"/[\w./-]*\w", trial.message):
        if path.startswith(KUBESPRAY_WRITES) and not files.exists(path):
            return Trial(trial.program, "not-tried", f"it needs {path}, which kubespray has yet to write")
    names = future.lines.get(str(trial.source))
    return replace(trial, source=future.trace(names, re.findall(r"\w[\w-]*", trial.message))[2]) if names else trial


def _runs(scope: Scope, host: Host, command: Command, step: KubeadmStep, content: str) -> list[list[str]]:
    """kubespray upgrades with kubeadm, and then writes the manifests again from its own file."""
    config = f"--config={step.config}"
    runs = [["config", "validate", config]] if scope.value("kubeadm_config_validate_enabled") else []
    has_etcd = scope.text("etcd_deployment_type") == "kubeadm"
    if command == "apply" and host.cluster.version != host.wanted.target:
        options = [config]
        if "UpgradeConfiguration" not in content:
            ignored = ",".join(present(host.node.kubespray).ignored or ())
            options = [] if reads_stored_config(host) else options
            options += ["--force", "--allow-experimental-upgrades", f"--ignore-preflight-errors={ignored}"]
        elif skipped := texts(scope.value("kubeadm_init_phases_skip")):
            options.append(f"--skip-phases={','.join(skipped)}")
        runs.append(["upgrade", "apply", f"v{host.wanted.target}", "--yes", *options, DRY_RUN])
    phases = [("init", "phase", "control-plane", "all"), *([ETCD_PHASE] if has_etcd else ())]
    return [*runs, *([*phase, config, DRY_RUN] for phase in phases)]


def _patches(scope: Scope) -> dict[str, str]:
    directory = scope.text("kubeadm_patches_dir")
    return {
        f"{directory}/{item.get('target')}{index}+{item.get('type', 'strategic')}.yaml": json.dumps(item.get("patch"))
        for index, item in enumerate(mappings(scope.value("kubeadm_patches")))
    }


def _download(scope: Scope, name: str) -> ProgramFile:
    url, checksum = (scope.value(f"{name}_{part}") for part in ("download_url", "binary_checksum"))
    if not url or not checksum:
        raise NodeError(f"kubespray has no URL or no checksum for this {name}")
    return {
        "url": str(url),
        "checksum": str(checksum) if ":" in str(checksum) else f"sha256:{checksum}",
        "validate_certs": scope.value("download_validate_certs") is not False,
        "environment": {key: str(value) for key, value in mapping(scope.value("proxy_env")).items() if value},
    }
