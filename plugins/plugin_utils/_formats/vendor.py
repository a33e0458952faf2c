# SPDX-License-Identifier: GPL-3.0-or-later
"""Recognise a vendor's files. They may be read-only, and the next package update replaces them."""

from __future__ import annotations

import posixpath

from .._base.errors import CannotRepair
from .._model.files import Edits, Files

_DIRECTORIES = ("/usr/", "/lib/", "/lib32/", "/lib64/", "/bin/", "/sbin/", "/nix/store/", "/snap/")


def is_vendor_file(files: Files, path: str) -> bool:
    """Whether writing to this path would change a vendor's file, through whichever links."""
    return files.get(path).real.startswith(_DIRECTORIES)


def vendor_paths(files: Files, edits: Edits) -> list[str]:
    """The paths of those edits that change a vendor's files. Removing a link leaves its target alone."""
    return [path for path, content in edits.items() if _changed(files, path, content).startswith(_DIRECTORIES)]


def refuse_vendor_edits(files: Files, edits: Edits) -> None:
    for path in vendor_paths(files, edits):
        real = _changed(files, path, edits[path])
        subject = f"{path} is" if real == path else f"{path} leads to {real}, which is"
        raise CannotRepair(f"{subject} a vendor's file: put a copy under /etc to use in its place, and run again")


def _changed(files: Files, path: str, content: bytes | None) -> str:
    if content is not None:
        return files.get(path).real
    directory, name = posixpath.split(path)
    return posixpath.join(files.get(directory).real, name) if files.get(path).link else files.get(path).real
