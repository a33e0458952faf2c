# SPDX-License-Identifier: GPL-3.0-or-later
"""Have Python's own loader import the collection's private modules. Ansible's keeps no bytecode, and is slow."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location

_PRIVATE = tuple(f"{__name__.rsplit('.', 2)[0]}.{part}._" for part in ("plugin_utils", "module_utils"))


class _Finder:
    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, _target: object = None) -> ModuleSpec | None:
        """Packages are left to Ansible, which reads the node's code through them."""
        if not (path and name.startswith(_PRIVATE)):
            return None
        file = os.path.join(next(iter(path)), f"{name.rpartition('.')[2]}.py")
        return spec_from_file_location(name, file) if os.path.isfile(file) else None


if __name__.startswith("ansible_collections."):
    sys.meta_path.insert(0, _Finder)
