# SPDX-License-Identifier: GPL-3.0-or-later
"""Write inventory edits as a patch for `git apply`. The inventory itself is only read.

Any line of an inventory may hold a secret, so a hunk gets its one line of context only if that line is harmless.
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
from ..document import compose, definitions, read_text
from .text_edits import apply_text_edits, text_edits_for

# The names of kubespray's variables. Their values may be shown if they have a harmless shape.
_VARIABLE = re.compile(
    r"(?:kube(?:adm|let)?|container|containerd|cri|crio|crictl|runc|cni|calico|etcd|coredns|dns|pod_infra|lockstep)_\w+"
    r"|\w+_(?:repo|dir|version|enabled)"
)
# An INI line's host, and the variables that say how to reach it.
_HOST = re.compile(r"^[\w.\[\]:-]+(?=[ \t]+\w+=)")
_ADDRESS = re.compile(
    r"[ \t](?:ansible_(?:host|port|user|connection)|(?:access_)?ip6?|etcd_member_name)=[\w.:-]+(?!\S)"
)
_DIGEST = re.compile(r"@sha256:[0-9a-f]{64}\b")
_REFERENCE = re.compile(r"\{\{ *[a-z_]+ *\}\}")
_COMMENT = re.compile(r"(?:^|[ \t])#+(.*)")
_PLAIN_WORD = re.compile(r"[(\"'`]?(?:[A-Za-z][a-z'-]{0,15}|[A-Z]{2,5}|v?\d{1,2}(?:\.\d{1,2}){1,2})[)\"'`.,;]{0,2}")
_ODD_LINE_END = re.compile("\r(?!\n)|[\x85\u2028\u2029]")  # to Ansible, but not to git


@dataclass(frozen=True)
class Patch:
    text: str  # for inventory.patch; its line endings are the inventory's, and must be written as they are
    diff: str  # for people: the changed words alone
    directory: str  # where to run `git apply`
    command: str  # without the name of the patch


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
        text = read_text(path) if path.exists() else ""
        if text is None:
            continue
        possible = [edit for edit in by_file[path] if _edited(text, [edit], is_key) is not None]
        if (edited := _edited(text, possible, is_key)) is not None:
            changes[path] = (text, edited)
    if not changes:
        return None
    directory = os.path.commonpath([_root(path) for path in changes])
    directory = next(str(each) for each in (Path(directory), *Path(directory).parents) if each.is_dir())
    parts = [_for_file(path, directory, *change, is_key) for path, change in changes.items()]
    command = "git apply" if all(has_context for _, _, has_context in parts) else "git apply --unidiff-zero"
    text = f"# Apply this with: {command}\n" + "".join(part for part, _, _ in parts)
    return Patch(text, "".join(diff for _, diff, _ in parts), directory, command)


def _edited(text: str, edits: list[InventoryEdit], is_key: Callable[[str], bool]) -> str | None:
    if _ODD_LINE_END.search(text):
        return None
    body = text.removeprefix(BOM)
    edited = apply_text_edits(body, text_edits_for(body, edits))
    if edited == body or (compose(body) and not compose(edited) and re.search(r"^\s*[^#\s-]", edited, re.M)):
        return None
    if any(edit.adds and [each.owners for each in definitions(edited, edit.old)].count(()) != 1 for edit in edits):
        return None
    edited = text.removesuffix(body) + edited
    old, new = _lines(text), _lines(edited)
    changed = (line for a, b, c, d in _changes(old, new) for line in (*old[a:b], *new[c:d]))
    return edited if all(_is_harmless(line, is_key) for line in changed) else None


def _is_harmless(line: str, is_key: Callable[[str], bool]) -> bool:
    line = _DIGEST.sub("", line.removeprefix(BOM).rstrip())
    line = _REFERENCE.sub("localhost", line)  # the name of another variable is no secret
    if comment := _COMMENT.search(line):
        words, line = comment[1].split(), line[: comment.start()]
        is_prose = len(words) != 1 and all(map(_PLAIN_WORD.fullmatch, words))
        names_secret = any(is_secret_name(word.strip("()\"'`.,;")) for word in words)
        if names_secret or not (is_prose or is_harmless(comment[1], is_key)):
            return False
    if _HOST.match(line):
        line = _HOST.sub("", _ADDRESS.sub("", line + " _=")).removesuffix(" _=")
    return line == "---" or is_harmless(line, is_key)


def _root(path: Path) -> Path:
    repository = next((directory for directory in path.parents if os.path.exists(directory / ".git")), None)
    inventory = next(
        (directory.parent for directory in path.parents if directory.name in ("group_vars", "host_vars")), None
    )
    return repository or inventory or path.parent


def _for_file(path: Path, directory: str, old: str, new: str, is_key: Callable[[str], bool]) -> tuple[str, str, bool]:
    """One file's part of the patch and of the diff for people, and whether plain `git apply` takes it."""
    name = os.path.relpath(path, directory)
    before, after = _quote(f"a/{name}"), _quote(f"b/{name}")
    names = f"--- {before if path.exists() else '/dev/null'}\n+++ {after}\n"
    text = f"diff --git {before} {after}\n" + ("" if path.exists() else "new file mode 100644\n") + names
    olds, news, has_context = _lines(old), _lines(new), True
    for a, b, c, d in _changes(olds, news):
        # Without a line after it, git takes a hunk to be at the end; and at line 1, to be at the beginning too.
        context = [line for line in olds[b : b + 1] if _is_harmless(line, is_key)]
        has_context &= bool(context) or (b == len(olds) and (a, b) != (1, 1))
        lines = [
            *("-" + line for line in olds[a:b]),
            *("+" + line for line in news[c:d]),
            *(" " + line for line in context),
        ]
        text += f"@@ -{_range(a, b + len(context))} +{_range(c, d + len(context))} @@\n"
        text += "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)
    shown = hunks(_lines(old.removeprefix(BOM)), _lines(new.removeprefix(BOM)), is_key)
    return text, names + "".join(f"{line}\n" for line in shown), has_context


def _lines(text: str) -> list[str]:
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def _changes(old: list[str], new: list[str]) -> list[tuple[int, int, int, int]]:
    return [code[1:] for code in difflib.SequenceMatcher(None, old, new).get_opcodes() if code[0] != "equal"]


def _range(start: int, end: int) -> str:
    return str(end) if end - start == 1 else f"{start + (end > start)},{end - start}"


def _quote(path: str) -> str:
    if re.fullmatch(r"[\w./+-]+", path, re.ASCII):
        return path
    return '"' + "".join(chr(b) if 32 <= b < 127 and b not in b'"\\' else f"\\{b:03o}" for b in os.fsencode(path)) + '"'
