# SPDX-License-Identifier: GPL-3.0-or-later
"""Write a report, in every format, to a directory on the controller."""

from __future__ import annotations

import contextlib
import json
import os
import uuid
from pathlib import Path

from .._base.errors import BadInput
from .._base.text import one_line
from . import html, junit
from .digest import Report

PATCH = "inventory.patch"


def write_all(directory: str | os.PathLike[str], report: Report, patch: bytes | None = None) -> None:
    """Replace the files of an earlier run. Each is replaced atomically, and only once all of them are written."""
    contents = {PATCH: patch} if patch else {}
    contents |= {
        "report.html": html.render(report).encode(),
        "junit.xml": junit.render(report).encode(),
        "images.txt": "".join(f"{one_line(image)}\n" for image in report["images"]).encode(),
        "mirror.json": to_json(report["mirror"]).encode(),
        "report.json": to_json(report).encode(),
    }
    path = Path(os.path.expanduser(directory))
    try:
        path.mkdir(parents=True, exist_ok=True)
        _replace(path, contents)
        if not patch:
            (path / PATCH).unlink(missing_ok=True)
    except (OSError, ValueError) as error:
        reason = "it is not a directory" if isinstance(error, FileExistsError) else getattr(error, "strerror", error)
        raise BadInput(f"lockstep_report_dir: cannot write to {one_line(str(path))}: {reason}") from error


def to_json(report: Report) -> str:
    return json.dumps(report, indent=2) + "\n"


def _replace(directory: Path, contents: dict[str, bytes]) -> None:
    temporaries = {name: directory / f".{name}.{uuid.uuid4().hex}" for name in contents}
    try:
        for name, temporary in temporaries.items():
            # The patch quotes inventory lines as they are, and those may hold passwords.
            mode = 0o600 if name == PATCH else 0o666
            with open(os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as stream:
                stream.write(contents[name])
        for name, temporary in temporaries.items():
            temporary.replace(directory / name)
    finally:
        for temporary in temporaries.values():
            with contextlib.suppress(OSError):
                temporary.unlink()
