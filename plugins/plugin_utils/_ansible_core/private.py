# SPDX-License-Identifier: GPL-3.0-or-later
"""What we use of ansible-core beyond the API of action plugins. A test fails when any of it moves."""

from __future__ import annotations

from typing import Any

import ansible.template
from ansible.inventory.helpers import get_group_vars
from ansible.parsing.splitter import parse_kv
from ansible.release import __version__
from ansible.utils.collection_loader import AnsibleCollectionConfig
from ansible.utils.unsafe_proxy import wrap_var
from ansible.utils.vars import load_extra_vars
from ansible.vars.plugins import get_vars_from_inventory_sources, get_vars_from_path

# From 2.19, values carry tags that say where they were written and whether they may be templated.
_HAS_DATA_TAGS = tuple(map(int, __version__.split(".")[:2])) >= (2, 19)

if _HAS_DATA_TAGS:
    from ansible._internal._datatag._tags import Origin


def play_id(play: Any) -> str:
    """An id that is the same in every fork of one play, and different for each play."""
    return str(play._uuid)


def position(value: Any) -> tuple[str | None, int | None]:
    """The file and line where a value is written. Ansible does not record them for every value."""
    if _HAS_DATA_TAGS:
        origin = Origin.get_tag(value)
        return (origin.path, origin.line_num) if origin else (None, None)
    path, line, _ = getattr(value, "ansible_pos", (None, None, None))
    return path, line


def trusted(value: Any) -> Any:
    """Let Ansible evaluate the templates in a string. Never pass it text that came from a node."""
    is_template = isinstance(value, str) and "{" in value
    return ansible.template.trust_as_template(value) if _HAS_DATA_TAGS and is_template else value


def untrusted(value: Any) -> Any:
    """Keep Ansible from evaluating the strings in a value of Python's own types."""
    return value if _HAS_DATA_TAGS else wrap_var(value)


def is_template(value: Any) -> bool:
    """Whether Ansible would evaluate this. It does not evaluate facts, results or what is marked `!unsafe`."""
    if not isinstance(value, str) or not ("{{" in value or "{%" in value or "{#" in value):
        return False
    return bool(ansible.template.is_trusted_as_template(value)) if _HAS_DATA_TAGS else not hasattr(value, "__UNSAFE__")


def extra_variables(templar: Any) -> dict[str, Any]:
    """What `-e` sets."""
    return dict(load_extra_vars(templar._loader if not _HAS_DATA_TAGS else templar._engine._loader))


def variables_of(hostvars: Any, name: str) -> dict[str, Any]:
    """Another host's variables, with their templates not yet evaluated."""
    return dict(hostvars.raw_get(name))


def collection_paths() -> list[str]:
    return list(AnsibleCollectionConfig.collection_paths) if AnsibleCollectionConfig.collection_finder else []


def parse_key_values(text: str) -> dict[str, Any]:
    """Split `key=value key=value` as `-e` does."""
    return dict(parse_kv(text))


class Inventory:
    """The inventory's variables, apart from what the running play has added to them."""

    def __init__(self, variable_manager: Any, loader: Any) -> None:
        self._inventory, self._loader = variable_manager._inventory, loader
        self.sources = [str(source) for source in self._inventory._sources]

    def variables(self, name: str) -> dict[str, Any] | None:
        """None for a host that is not in the inventory. `hostvars` would hold this play's facts too, and is slow."""
        host = self._inventory.hosts.get(name)
        if host is None:
            return None
        groups = sorted(host.get_groups(), key=lambda group: (group.depth, group.priority, group.name))
        return {
            **get_group_vars(groups),
            **get_vars_from_inventory_sources(self._loader, self.sources, groups, "task"),
            **host.get_vars(),
            **get_vars_from_inventory_sources(self._loader, self.sources, [host], "task"),
        }

    def variables_beside_playbook(self, name: str) -> dict[str, Any]:
        """What the group_vars and host_vars in the playbook's directory set for a host."""
        host = self._inventory.get_host(name)
        return dict(get_vars_from_path(self._loader, self._loader.get_basedir(), [*host.get_groups(), host], "task"))
