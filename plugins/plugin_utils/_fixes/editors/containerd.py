# SPDX-License-Identifier: GPL-3.0-or-later
"""Edit containerd's files. Each edit is loaded again by the release's rules, and must change nothing else."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

from ..._base.errors import CannotRepair, present
from ..._data.runtimes import Release
from ..._formats.toml import toml_edit
from ..._formats.toml.toml import Document, leaf_at, leaves, table_at
from ..._formats.vendor import is_vendor_file
from ..._model.files import Files
from ..._read.runtime import containerd
from ..._read.runtime.containerd_cri import Cri
from ..._read.runtime.containerd_migration import CRI, IMAGES
from ..._read.runtime.daemon import Daemon

Edit = dict[str, bytes | None]

_OLD = ("plugins", CRI, "sandbox_image")
_SHORT = ("plugins", "cri", "sandbox_image")
_NEW = ("plugins", IMAGES, "pinned_images", "sandbox")


def set_pause_image(files: Files, daemon: Daemon, releases: Sequence[Release], image: str) -> Edit:
    """Have each of the releases use the image. Raises CannotRepair."""
    edits: Edit = {}
    for index, release in enumerate(releases):
        now = files.with_edits(edits)
        before = [containerd.reading(now, daemon, each) for each in releases]
        if not before[index].enabled:
            raise CannotRepair(f"containerd {release.version} does not load CRI from its files, so they are left alone")
        if _uses(before[index], image):
            continue
        candidates = _candidates(before[index], containerd.config_file(daemon), image)
        for document in sorted(candidates, key=lambda each: is_vendor_file(files, each.path)):
            edit = {document.path: toml_edit.content(document)}
            after = [containerd.reading(now.with_edits(edit), daemon, each) for each in releases]
            if all(_uses(cri, image) for cri in after[: index + 1]) and [*map(_rest, after)] == [*map(_rest, before)]:
                edits.update(_copies(files, before[index], document.path, image) | edit)
                break
        else:
            raise CannotRepair("setting the pause image would change another of containerd's settings: set it by hand")
    return edits


def enable_cri(files: Files, daemon: Daemon, releases: Sequence[Release]) -> Edit:
    """Take CRI out of `disabled_plugins` in each file that lists it. Raises CannotRepair."""
    edits: Edit = {}
    for release in releases:
        while switched_off := containerd.reading(files.with_edits(edits), daemon, release).switched_off:
            leaf = switched_off[0].leaf
            document = present(leaf.document)
            names = [listed.written for listed in switched_off if listed.leaf is leaf]
            edits[document.path] = toml_edit.content(toml_edit.without_elements(document, leaf.keys[0], names))
    after = containerd.reading(files.with_edits(edits), daemon, releases[0])
    if not after.enabled and after.problem:
        raise CannotRepair(f"switched on, CRI would not load: {after.problem.message} ({after.problem.source})")
    return edits


def _copies(files: Files, cri: Cri, edited: str, image: str) -> Edit:
    """Change the same image in the files that a drop-in overrides.

    NVIDIA's toolkit copies the CRI table into its drop-in, and deletes that whenever its pod stops.
    """
    edits: Edit = {}
    old = cri.written_image
    for loaded in present(cri.config).documents if old.document and old.document.path == edited else ():
        if loaded is old.document:
            break
        document = loaded
        for keys in (_NEW, _OLD, _SHORT):
            if leaf_at(document.table, *keys).value == old.value and not is_vendor_file(files, document.path):
                with contextlib.suppress(CannotRepair):
                    document = toml_edit.with_value(document, keys, image)
                    edits[document.path] = toml_edit.content(document)
    return edits


def _uses(cri: Cri, image: str) -> bool:
    return cri.image is not None and cri.image.value == image


def _rest(cri: Cri) -> list[Any]:
    """Every setting that takes effect, except the pause image."""
    tables = {"images": cri.images, "runtime": cri.runtime, "server": cri.server}
    settings = {keys: leaf.value for keys, leaf in leaves(tables) if leaf is not cri.written_image}
    return [cri.loads, cri.enabled, repr(sorted(settings.items()))]


def _candidates(cri: Cri, main: str, image: str) -> Iterator[Document]:
    """Possible edits, best first: the key in effect, and then a new key where this config version reads it."""
    config = present(cri.config)
    documents, written = config.documents or [toml_edit.empty(main)], cri.written_image
    places = [(written.document, written.keys)] if written.document else []
    if _says_nothing(documents) and not (cri.split and config.documents):
        # Version 2 is the one that every release reads.
        with contextlib.suppress(CannotRepair):
            yield toml_edit.with_value(toml_edit.with_value(documents[0], ("version",), 2), _OLD, image)
    if not cri.split:
        keys = _SHORT if config.version.value < 2 else _OLD
        with_table = [document for document in documents if keys[1] in table_at(document.table, "plugins")]
        places.append((with_table[-1] if with_table else documents[0], keys))
    for document in documents if cri.split else ():
        own = leaf_at(document.table, "version", default=1).value
        version = own if cri.release.has("migrates_each_file") else config.version.value
        places += [(document, keys) for keys in ((_OLD, _NEW) if version == 2 else (_NEW, _OLD))]
    for document, place in places:
        with contextlib.suppress(CannotRepair):
            yield toml_edit.with_value(document, place, image)


def _says_nothing(documents: list[Document]) -> bool:
    """Whether there is no line whose meaning a config version would change."""
    versioned = ("version", "imports", "plugins", "disabled_plugins", "required_plugins")
    return not any(value for key, value in documents[0].values.items() if key.lower() in versioned)
