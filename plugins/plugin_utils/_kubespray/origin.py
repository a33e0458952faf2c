# SPDX-License-Identifier: GPL-3.0-or-later
"""The file and line where the inventory sets a variable.

Ansible marks some values with their place, and which ones depends on its release. The rest are searched for.
"""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from ansible import context
from ansible.parsing.dataloader import DataLoader

from .._ansible_core.private import position
from .._base.text import BOM
from .._model.base import Source
from .document import Definition, definitions, read_text

_BROAD_GROUPS = ("k8s_cluster", "k8s-cluster", "all")  # the parents of the others, so they lose to them


def marked(value: Any) -> Source | None:
    """Where Ansible says that a value is written."""
    path, line = position(value)
    return Source(os.path.abspath(path), line) if path and os.path.isfile(path) else None


def locate(variables: Mapping[str, Any], name: str) -> Source:
    value = variables[name]
    mark = marked(value)
    if mark and mark.line and isinstance(value, list | dict):
        # The mark is the value's, which may begin below the name.
        above = [found.line for found in _definitions(mark.file, name) if found.line <= mark.line]
        return Source(mark.file, max(above, default=mark.line))
    if mark and mark.line:
        return mark
    extra = [str(option) for option in reversed(context.CLIARGS.get("extra_vars") or ())]
    if not mark and any(_sets(option, name) for option in extra):
        return Source(f"-e {name}")
    files = [mark.file] if mark else [os.path.abspath(option[1:]) for option in extra if option.startswith("@")]
    return _search(variables, name, files) or mark or Source(f"inventory variable {name}")


def file_for_cluster(variables: Mapping[str, Any]) -> str | None:
    """A file of variables for the cluster's group, or else a new one beside the inventory."""
    sources = [Path(source) for source in variables.get("ansible_inventory_sources") or () if os.path.exists(source)]
    if not sources:
        return None
    directory = (sources[-1] if sources[-1].is_dir() else sources[-1].parent).absolute() / "group_vars"
    groups = [group for group in _BROAD_GROUPS if group in variables.get("group_names", ())] or ["all"]
    files = [path for path in _vars_files(directory, groups[0]) if not path.endswith(".json")]
    files.sort(key=lambda path: not os.path.basename(path).startswith(("k8s-cluster.", "k8s_cluster.")))
    plain = (path for path in files if not (read_text(path) or "").startswith(("$ANSIBLE_VAULT", "{")))
    return next(plain, str(directory / groups[0] / "k8s-cluster.yml"))


def _sets(option: str, name: str) -> bool:
    if option.startswith("{"):
        return any(not found.owners for found in definitions(option, name))
    return any(word.startswith(f"{name}=") for word in option.split())


def _search(variables: Mapping[str, Any], name: str, first: list[str]) -> Source | None:
    """Of the definitions that apply to the host and give the value in force, the one of the highest precedence."""
    host = str(variables.get("inventory_hostname"))
    groups = sorted(map(str, variables.get("group_names", ())), reverse=True)
    groups = [group for group in groups if group not in _BROAD_GROUPS] + [
        group for group in _BROAD_GROUPS if group in groups or group == "all"
    ]
    sources = [Path(source) for source in reversed(variables.get("ansible_inventory_sources") or ())]
    directories = [source if os.path.isdir(source) else source.parent for source in sources]
    if variables.get("playbook_dir"):
        directories.insert(0, Path(variables["playbook_dir"]))
    inventories = [str(path) for source in sources for path in _inventory_files(source)]
    places: list[tuple[str, tuple[str, ...]]] = [
        *((path, ()) for path in first),
        *((path, ()) for directory in directories for path in _vars_files(directory / "host_vars", host)),
        *((path, ("hosts", host)) for path in inventories),
        *(
            (path, ())
            for directory in directories
            for group in groups
            for path in _vars_files(directory / "group_vars", group)
        ),
        *((path, (group, "vars")) for group in groups for path in inventories),
    ]
    for path, owners in places:
        for found in reversed(_definitions(path, name)):
            if found.owners[-2:] == owners and _gives(found, variables[name]):
                return Source(path, found.line)
    return None


def _gives(found: Definition, value: Any) -> bool:
    try:
        return bool(found.value == value)
    except (yaml.YAMLError, ValueError):
        return False


def _definitions(path: str, name: str) -> list[Definition]:
    return definitions((read_text(path) or "").removeprefix(BOM), name)


def _inventory_files(source: Path) -> list[Path]:
    return sorted(filter(os.path.isfile, source.iterdir()), reverse=True) if os.path.isdir(source) else [source]


def _vars_files(directory: Path, owner: str) -> list[str]:
    """The files that Ansible loads for a host or group, with the one that wins first."""
    return [os.fsdecode(path) for path in reversed(DataLoader().find_vars_files(str(directory), owner))]
