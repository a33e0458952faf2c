# SPDX-License-Identifier: GPL-3.0-or-later
"""Read a checkout's release and role defaults, which no earlier playbook can see."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from .._ansible_core.private import trusted
from .._ansible_core.store import once
from .._base.errors import BadInput
from .._data import kubespray as releases
from .checkout import DEFAULTS_ROLES, Checkout
from .document import Loader, read_text

UNNAMED = "of an unknown release"

KUBELET_ROLE = "kubernetes/node"
CONTROL_PLANE_ROLE = "kubernetes/control-plane"
RUNTIME_ROLES = {  # by container_manager
    "containerd": ("container-engine/containerd",),
    "crio": ("container-engine/cri-o",),
    "docker": ("container-engine/docker", "container-engine/cri-dockerd"),
}
_NODE_ROLES = (
    *("kubernetes/kubeadm_common", "etcd_defaults", "network_plugin/calico_defaults"),
    *("container-engine/containerd-common", *(role for roles in RUNTIME_ROLES.values() for role in roles)),
    *(KUBELET_ROLE, CONTROL_PLANE_ROLE),
)


@dataclass(frozen=True)
class Defaults:
    release: str | None = None
    below: dict[str, Any] = field(default_factory=dict)  # role defaults, which the inventory overrides
    above: dict[str, Any] = field(default_factory=dict)  # role vars, which it cannot
    of_nodes: dict[str, Any] = field(default_factory=dict)  # the defaults of the roles that set a node up


class _RoleLoader(Loader):
    """Loads a role's files so that their templates can be evaluated."""


_RoleLoader.add_constructor("tag:yaml.org,2002:str", lambda loader, node: trusted(node.value))


def read_defaults(checkout: Checkout | None) -> Defaults:
    if checkout is None:
        return Defaults(below=_trusted_all(releases.common_defaults()))
    return once(f"defaults {checkout.directory}", lambda: _read(checkout.directory))


def _read(directory: Path) -> Defaults:
    roles = [directory / "roles" / role for role in ("download", *DEFAULTS_ROLES)]
    below = _merged([path for role in roles for path in _main_files(role / "defaults")])
    above = _merged([path for role in roles for path in _main_files(role / "vars")])
    release = releases.identify(_galaxy_version(directory), below.get("kube_version"))
    known = _trusted_all(releases.common_defaults() | releases.defaults(release))
    return Defaults(
        release=str(release) if release else UNNAMED,
        below=known | below,
        above=above,
        of_nodes={
            name: value for role in _NODE_ROLES for name, value in role_defaults(directory / "roles" / role).items()
        },
    )


def role_defaults(role: Path) -> dict[str, Any]:
    return _merged([path for kind in ("defaults", "vars") for path in _main_files(role / kind)])


def _trusted_all(values: dict[str, Any]) -> dict[str, Any]:
    return {name: trusted(value) for name, value in values.items()}


def _main_files(directory: Path) -> list[Path]:
    return sorted(path for pattern in ("main.y*ml", "main/*.y*ml") for path in directory.glob(pattern))


def _merged(paths: list[Path]) -> dict[str, Any]:
    return {name: value for path in paths for name, value in load(path, dict).items()}


def _galaxy_version(directory: Path) -> str | None:
    installed = load(directory / "MANIFEST.json", dict).get("collection_info") or {}
    version = load(directory / "galaxy.yml", dict).get("version") or installed.get("version")
    return str(version) if version else None


def load(path: Path, kind: type[Any]) -> Any:
    if not path.exists():
        return kind()
    text = read_text(path)
    if text is None:
        raise BadInput(f"{path}: this file of the kubespray checkout cannot be read, or is too large")
    try:
        value = yaml.load(text, _RoleLoader)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{path}:{mark.line + 1}" if mark else path
        raise BadInput(f"{where}: this file of the kubespray checkout is not valid YAML") from None
    if not isinstance(value, kind | None):
        raise BadInput(f"{path}: this file of the kubespray checkout does not hold a {kind.__name__}")
    return value or kind()
