# SPDX-License-Identifier: GPL-3.0-or-later
"""Lookups, without side effects. One that may write, run a program or ask a server gives a placeholder."""

from __future__ import annotations

import os
from typing import Any

from ..._ansible_core.private import trusted, untrusted
from ..document import read_text

# Valid as a password, and as kubeadm's certificate key.
PLACEHOLDER = "0dd5" * 16

_ONLY_READ = {
    *("config", "csvfile", "dict", "env", "file", "fileglob", "first_found", "indexed_items", "ini", "items"),
    *("inventory_hostnames", "list", "nested", "sequence", "subelements", "together", "unvault", "varnames"),
}


def look_up(templar: Any, name: str, terms: list[Any], options: dict[str, Any]) -> Any:
    name = name.removeprefix("ansible.builtin.")
    if name in _ONLY_READ:
        # The arguments are passed as data, so nothing in them is evaluated again.
        variables = {
            **templar.available_variables,
            "_call": untrusted({"name": name, "terms": terms, "options": options}),
        }
        call = trusted("{{ lookup(_call.name, *_call.terms, **_call.options) }}")
        return templar.copy_with_new_env(available_variables=variables).template(call)
    value = _saved_password(str(terms[0])) if name == "password" and terms else PLACEHOLDER
    return [value] if options.get("wantlist") else value


def _saved_password(term: str) -> str:
    """The lookup itself would create the file."""
    path = os.path.expanduser(term.partition(" ")[0])
    return (read_text(path) or "").rstrip().partition(" salt=")[0] or PLACEHOLDER
