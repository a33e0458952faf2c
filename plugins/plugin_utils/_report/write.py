# SPDX-License-Identifier: GPL-3.0-or-later
"""Write a report, in every format, to a directory on the controller."""

from __future__ import annotations

import contextlib
import json
import os
import uuid
from pathlib import Path
from typing import Any

from .._base.errors import BadInput
from .._base.text import one_line
from . import html, junit
from .digest import Report

PATCH = "inventory.patch"


def write_all(directory: str | os.PathLike[str], report: Report, patch: bytes | None = None) -> None:
    """Replace the files of an earlier run. No file is replaced until all are written, and none is ever half there."""
    contents = {PATCH: patch} if patch else {}
    contents |= {
        "report.html": html.render(report).encode(),
        "junit.xml": junit.render(report).encode(),
        "images.txt": "".join(f"{one_line(image)}\n" for image in report["images"]).encode(),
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
    """Indented, but with each node on one line: indenting their facts would cost seconds for a large fleet."""
    nodes = ",".join(f"\n    {json.dumps(name)}: {_dump(node)}" for name, node in report["nodes"].items())
    rest = _dump({key: value for key, value in report.items() if key != "nodes"}, indent=2).removesuffix("\n}")
    return f'{rest},\n  "nodes": {{{nodes}\n  }}\n}}\n'


def _dump(value: Any, indent: int | None = None) -> str:
    try:
        return json.dumps(value, indent=indent, allow_nan=False)
    except ValueError:
        # A node's YAML may say .inf, for which JSON has no number.
        return json.dumps(json.loads(json.dumps(value), parse_constant=str), indent=indent)


def _replace(directory: Path, contents: dict[str, bytes]) -> None:
    asides = {name: directory / f".{name}.{uuid.uuid4().hex}" for name in contents}
    try:
        for name, aside in asides.items():
            # The patch quotes inventory lines as they are, and those may hold passwords.
            mode = 0o600 if name == PATCH else 0o666
            with open(os.open(aside, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as stream:
                stream.write(contents[name])
        for name, aside in asides.items():
            aside.replace(directory / name)
    finally:
        for aside in asides.values():
            with contextlib.suppress(OSError):
                aside.unlink()
