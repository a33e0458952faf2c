# SPDX-License-Identifier: GPL-3.0-or-later
"""Find the kubespray checkout that is about to run."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ansible import context

from .._ansible_core.private import collection_paths
from .._ansible_core.store import once
from .._base.errors import BadInput

DEFAULTS_ROLES = ("kubespray_defaults", "kubespray-defaults")

_COLLECTION = "kubernetes_sigs.kubespray."
_IMPORT = re.compile(r"""^[ \t-]*(?:ansible\.builtin\.)?import_playbook:[ \t]*["']?([^"'#\r\n]+)""", re.M)
_MAX_PLAYBOOK_BYTES = 1 << 20


@dataclass(frozen=True)
class Checkout:
    directory: Path
    named: bool  # by the user, and not merely found nearby
    follows: bool  # one of its playbooks is part of this run


def find_checkout(variables: Mapping[str, Any], given: str | None) -> Checkout | None:
    """`given` is lockstep_kubespray_dir."""
    config, playbook_dir = variables.get("ansible_config_file"), variables.get("playbook_dir")
    nearby = [os.path.dirname(config) if config else None, playbook_dir]
    return once(
        f"checkout {given} {nearby}", lambda: _find(given, [Path(directory) for directory in nearby if directory])
    )


def _find(given: str | None, nearby: list[Path]) -> Checkout | None:
    following = next(filter(_is_checkout, _directories_of_playbooks()), None)
    if given:
        directory = Path(os.path.expanduser(given))
        if not _is_checkout(directory):
            raise BadInput(
                f"lockstep_kubespray_dir: {directory} is not a kubespray checkout, which has cluster.yml and "
                f"roles/{DEFAULTS_ROLES[0]}"
            )
        return Checkout(directory.resolve(), named=True, follows=following is not None)
    if following:
        return Checkout(following.resolve(), named=True, follows=True)
    # Its templates get evaluated, so take Ansible's own care over a working directory that anybody can write to.
    here = [] if os.stat(".").st_mode & stat.S_IWOTH else [Path.cwd()]
    found = next(filter(_is_checkout, [*nearby, *here, *_installed()]), None)
    return Checkout(found.resolve(), named=False, follows=False) if found else None


def _is_checkout(directory: Path) -> bool:
    # Installed as a collection, it has its playbooks under playbooks/ alone.
    return any(os.path.isdir(directory / "roles" / role) for role in DEFAULTS_ROLES) and any(
        os.path.isfile(directory / name) for name in ("cluster.yml", "playbooks/cluster.yml")
    )


def _installed() -> list[Path]:
    return [Path(path, "ansible_collections", "kubernetes_sigs", "kubespray") for path in collection_paths()]


def _directories_of_playbooks() -> Iterator[Path]:
    """Where the playbooks on the command line, and those that they import, might have their checkout."""
    for given in context.CLIARGS.get("args") or ():
        imports = [(os.path.dirname(given), name.strip()) for name in _IMPORT.findall(_text(given))]
        for directory, name in [("", given), *imports]:
            if name.startswith(_COLLECTION):
                yield from _installed()
            elif os.path.isfile(path := Path(directory, name).absolute()):
                yield from (path.parent, path.resolve().parent)
                if path.parent.name in ("playbooks", "extra_playbooks"):
                    yield path.parent.parent


def _text(playbook: str) -> str:
    if not os.path.isfile(playbook):
        return ""
    with open(playbook, encoding="utf-8-sig", errors="replace") as stream:
        return stream.read(_MAX_PLAYBOOK_BYTES)
