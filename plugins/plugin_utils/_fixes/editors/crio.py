# SPDX-License-Identifier: GPL-3.0-or-later
"""Set CRI-O's pause image in the place that takes precedence."""

from __future__ import annotations

from typing import Any

from ..._base.errors import CannotRepair
from ..._formats.systemd.edit_environment import set_variable
from ..._formats.systemd.edit_flags import set_flag
from ..._formats.toml import toml_edit
from ..._formats.toml.toml import Unloadable, leaf_at, leaves
from ..._formats.vendor import is_vendor_file, vendor_paths
from ..._model.files import Files
from ..._read.runtime import crio
from ..._read.runtime.crio import PAUSE_FLAG, PAUSE_KEYS, PAUSE_VARIABLE, Config
from ..._read.runtime.daemon import Daemon

DROP_INS = ("99-pause-image.conf", "zz-pause-image.conf")

Edit = dict[str, bytes | None]


def set_pause_image(files: Files, daemon: Daemon, image: str) -> Edit:
    """The edits that make CRI-O use the image. Raises CannotRepair."""
    if daemon.option(PAUSE_FLAG):
        return dict(set_flag(files, daemon.unit, PAUSE_FLAG, image))
    if daemon.option(PAUSE_FLAG, variable=PAUSE_VARIABLE):
        return dict(set_variable(files, daemon.unit, PAUSE_VARIABLE, image))
    try:
        before = crio.load(files, daemon)
        edits = _without_backups(files, daemon, before)
        in_files = _in_files(files, daemon, crio.load(files.with_edits(edits), daemon), image)
        if in_files is None:
            return dict(set_flag(files, daemon.unit, PAUSE_FLAG, image))
        edits |= in_files
        after = crio.load(files.with_edits(edits), daemon)
    except Unloadable as error:
        raise CannotRepair(error.problem.message) from None
    if leaf_at(after.table, *PAUSE_KEYS).value != image or _rest(after) != _rest(before):
        raise CannotRepair("setting the pause image would change another of CRI-O's settings: set it by hand")
    return edits


def _without_backups(files: Files, daemon: Daemon, config: Config) -> Edit:
    """Remove backup files that override their originals, unless they also decide another setting."""
    edits: Edit = {}
    while (winner := leaf_at(config.table, *PAUSE_KEYS).document) and _is_copy(winner.path, config):
        without = crio.load(files.with_edits({**edits, winner.path: None}), daemon)
        if _rest(without) != _rest(config) or vendor_paths(files, {winner.path: None}):
            break
        edits[winner.path], config = None, without
    return edits


def _is_copy(path: str, config: Config) -> bool:
    originals = (document.path for document in config.documents if document.path != path)
    return crio.is_backup(path) and any(path.startswith(original) for original in originals)


def _in_files(files: Files, daemon: Daemon, config: Config, image: str) -> Edit | None:
    """Returns None if no file that we may write would take precedence."""
    winner = leaf_at(config.table, *PAUSE_KEYS)
    if winner.value == image:
        return {}
    if winner.document and not is_vendor_file(files, winner.document.path):
        return {winner.document.path: toml_edit.content(toml_edit.with_value(winner.document, winner.keys, image))}
    main, directory = crio.locations(daemon)
    paths = [f"{directory.rstrip('/')}/{name}" for name in DROP_INS] if directory else [main] if main else []
    to_beat = winner.document.path if winner.document and winner.document.path != main else ""
    path = next((each for each in paths if each > to_beat and not is_vendor_file(files, each)), None)
    if path is None:
        return None
    document = next((each for each in config.documents if each.path == path), toml_edit.empty(path))
    return {path: toml_edit.content(toml_edit.with_value(document, PAUSE_KEYS, image))}


def _rest(config: Config) -> str:
    """Every setting in the files except the pause image, whether we know it or not."""
    values: dict[tuple[str, ...], Any] = {}
    for document in config.documents:
        for keys, leaf in leaves(document.table):
            values[tuple(key.lower() for key in keys)] = leaf.value
    values.pop(PAUSE_KEYS, None)
    handlers = [(keys, leaf.value) for keys, leaf in leaves(config.table) if "runtimes" in keys]
    return repr((sorted(values.items()), sorted(handlers)))
