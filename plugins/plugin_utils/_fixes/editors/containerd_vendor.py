# SPDX-License-Identifier: GPL-3.0-or-later
"""Turn an edit of a vendor's containerd file into a copy under /etc, which containerd loads in its place."""

from __future__ import annotations

import posixpath
from dataclasses import replace

from ..._base.errors import CannotRepair
from ..._data.runtimes import Release
from ..._formats.systemd.edit_flags import set_flag
from ..._formats.toml import toml_edit
from ..._formats.toml.toml import Document
from ..._formats.vendor import vendor_paths
from ..._model.evidence import Evidence
from ..._model.files import Edits, Files
from ..._read.runtime import containerd
from ..._read.runtime.daemon import find_daemon


def under_etc(evidence: Evidence, release: Release, edits: Edits) -> Edits:
    """Edits with the same effect that leave the vendor's files alone. Raises CannotRepair."""
    files, planned = evidence.files, dict(edits)
    while vendors := vendor_paths(files, planned):
        path = vendors[0]
        before = replace(evidence, files=files.with_edits(planned))
        documents = _documents(before, release)
        is_main = bool(documents) and documents[0].path == path
        copy = _free_path(before.files, containerd.CONFIG if is_main else path)
        content = planned.pop(path)
        planned[copy] = content
        planned |= _as_main(before, copy) if is_main else _as_import(documents, path, copy)
        loaded = [each.path for each in _documents(replace(evidence, files=files.with_edits(planned)), release)]
        # A vendor's file that imports the copy is copied next. A relative import may not be found from there.
        if loaded != [copy if each.path == path else each.path for each in documents]:
            raise CannotRepair(f"{path} is a vendor's file, and containerd would not load a copy under /etc as it does")
    return planned


def _documents(evidence: Evidence, release: Release) -> list[Document]:
    config = containerd.reading(evidence.files, find_daemon(evidence, "containerd"), release).config
    return config.documents if config else []


def _free_path(files: Files, like: str) -> str:
    directory, name = posixpath.dirname(containerd.CONFIG), posixpath.basename(like)
    paths = [f"{directory}/{name}", f"{directory}/lockstep-{name}"]
    for path in paths:
        if files.get(path).kind == "missing" and not vendor_paths(files, {path: b""}):
            return path
    raise CannotRepair(f"the copy of a vendor's file can be written to neither {' nor '.join(paths)}")


def _as_main(evidence: Evidence, copy: str) -> Edits:
    daemon = find_daemon(evidence, "containerd")
    return set_flag(evidence.files, daemon.unit, "c" if daemon.options("c") else "config", copy)


def _as_import(documents: list[Document], path: str, copy: str) -> Edits:
    """An import by a pattern has no name to replace, and gives no edit."""
    return {
        document.path: toml_edit.content(toml_edit.with_element(document, "imports", index, copy))
        for document in documents
        for index, name in enumerate(document.values.get("imports", ()))
        if posixpath.normpath(posixpath.join(posixpath.dirname(document.path), name)) == path
    }
