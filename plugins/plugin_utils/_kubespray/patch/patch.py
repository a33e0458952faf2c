# SPDX-License-Identifier: GPL-3.0-or-later
"""Write inventory edits as a patch for `git apply --unidiff-zero`. The inventory itself is only read.

The patch has no context lines, because any line of an inventory may hold a secret.
"""

from __future__ import annotations

import difflib
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ..._base.secrets import is_secret_name
from ..._base.text import BOM
from ..._fixes.diagnostic import InventoryEdit
from ..._formats.word_diff import hunks, is_harmless
from ..document import compose, read_text
from .text_edits import apply_text_edits, text_edits_for

_PREFACE = "# Apply this with: git apply --unidiff-zero\n"
# The names of kubespray's variables. Their values may be shown if they have a harmless shape.
_VARIABLE = re.compile(
    r"(?:kube(?:adm|let)?|container|containerd|cri|crio|crictl|runc|cni|calico|etcd|coredns|dns|pod_infra|lockstep)_\w+"
    r"|\w+_(?:repo|dir|version|enabled)"
)
_ODD_LINE_END = re.compile("\r(?!\n)|[\x85\u2028\u2029]")  # to Ansible, but not to git


@dataclass(frozen=True)
class Patch:
    text: str  # for inventory.patch; its line endings are the inventory's, and must be written as they are
    diff: str  # for people: the changed words alone
    directory: str  # where to run `git apply`


def make_patch(edits: list[InventoryEdit]) -> Patch | None:
    """None if no edit can be made.

    An edit is left out if its file is encrypted or gone, if the value comes from `-e` or a template, or if a line that
    it changes may hold a secret.
    """
    named = {edit.old for edit in edits}

    def is_key(name: str) -> bool:
        return name in named or (bool(_VARIABLE.fullmatch(name)) and not is_secret_name(name))

    by_file: dict[Path, list[InventoryEdit]] = {}
    for edit in dict.fromkeys(edits):
        by_file.setdefault(Path(edit.source.file).resolve(), []).append(edit)
    changes = {}
    for path in sorted(by_file):
        text = read_text(path) or ""
        possible = [edit for edit in by_file[path] if _edited(text, [edit], is_key) is not None]
        if (edited := _edited(text, possible, is_key)) is not None:
            changes[path] = (text, edited)
    if not changes:
        return None
    directory = os.path.commonpath([_root(path) for path in changes])
    parts = [_for_file(os.path.relpath(path, directory), *change, is_key) for path, change in changes.items()]
    return Patch(_PREFACE + "".join(text for text, _ in parts), "".join(diff for _, diff in parts), directory)


def _edited(text: str, edits: list[InventoryEdit], is_key: Callable[[str], bool]) -> str | None:
    if _ODD_LINE_END.search(text):
        return None
    body = text.removeprefix(BOM)
    edited = apply_text_edits(body, text_edits_for(body, edits))
    if edited == body or (compose(body) and not compose(edited) and re.search(r"^\s*[^#\s-]", edited, re.M)):
        return None
    edited = text.removesuffix(body) + edited
    changed = (line[1:].removeprefix(BOM) for line in _hunks(text, edited) if not line.startswith("@@"))
    return edited if all(is_harmless(line, is_key) for line in changed) else None


def _root(path: Path) -> Path:
    repository = next((directory for directory in path.parents if os.path.exists(directory / ".git")), None)
    inventory = next(
        (directory.parent for directory in path.parents if directory.name in ("group_vars", "host_vars")), None
    )
    return repository or inventory or path.parent


def _for_file(name: str, old: str, new: str, is_key: Callable[[str], bool]) -> tuple[str, str]:
    """One file's part of the patch, and of the diff for people."""
    before, after = _quote(f"a/{name}"), _quote(f"b/{name}")
    names = f"--- {before}\n+++ {after}\n"
    lines = (line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in _hunks(old, new))
    shown = hunks(_lines(old.removeprefix(BOM)), _lines(new.removeprefix(BOM)), is_key)
    return f"diff --git {before} {after}\n{names}{''.join(lines)}", names + "".join(f"{line}\n" for line in shown)


def _lines(text: str) -> list[str]:
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def _hunks(old: str, new: str) -> list[str]:
    return list(difflib.unified_diff(_lines(old), _lines(new), n=0))[2:]


def _quote(path: str) -> str:
    if re.fullmatch(r"[\w./+-]+", path, re.ASCII):
        return path
    return '"' + "".join(chr(b) if 32 <= b < 127 and b not in b'"\\' else f"\\{b:03o}" for b in os.fsencode(path)) + '"'
