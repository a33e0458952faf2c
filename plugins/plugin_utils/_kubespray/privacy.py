# SPDX-License-Identifier: GPL-3.0-or-later
"""Which lines of an inventory file may be shown. A line that is wrongly held back costs little, so doubt decides."""

from __future__ import annotations

import re

from .._secrets import mask
from .document import BOM

_SUSPECT = re.compile(r"pass|pw|secret|token|key|auth|cred|vault|cert|login|user|private|@|[A-Za-z0-9+/]{24}", re.I)
_FAMILIAR = re.compile(
    r"(?:kube(?:adm|let)?|container|containerd|cri|crio|crictl|runc|cni|calico|etcd|coredns|dns|pod_infra|lockstep)_\w+"
    r"|\w+_(?:repo|dir|version|enabled)|ansible_(?:host|port|connection)|(?:access_)?ip"
)
_NAME = re.compile(r"""[\s"'{-]*([\w.-]+)["']?\s*[:=]""")
_NO_VALUE = re.compile(r"\s*(?:[\[\]{},]+|\[[\w:-]+\]|#.*)\s*|[\w.-]+\s*")
_PLAIN_VALUE = re.compile(r"""[\s"'-]*[\w.-]+["']?\s*[:=]\s*(?:true|false|\d{1,3}|\[\]|\{\})?,?\s*""", re.I)
_INI_HOST = re.compile(r"[\w.\[\]:-]+(?<!:)(?:[ \t]+\w+=\S*)+\s*")


def private_lines(lines: list[str]) -> set[str]:
    """A line is judged with those that it is nested under."""
    private = set()
    above: list[tuple[int, str]] = []
    for line in lines:
        text = line.removeprefix(BOM)
        if not text.strip() or text.strip() == "---":
            continue
        depth = len(text) - len(text.lstrip(" \t-"))  # a list's dash counts as indentation
        parents = [entry for entry in above if entry[0] < depth]
        if not _harmless(text, [parent for _, parent in parents]):
            private.add(line)
        if not text.lstrip().startswith("#"):
            above = [*parents, (depth, text)]
    return private


def _harmless(line: str, parents: list[str]) -> bool:
    if any(_SUSPECT.search(text) for text in (line, *parents)) or mask(line) != line:
        return False
    if _INI_HOST.fullmatch(line):
        return all(_PLAIN_VALUE.fullmatch(word) or _familiar(word) for word in line.split()[1:])
    plain = _PLAIN_VALUE.fullmatch(line) or _NO_VALUE.fullmatch(line)
    return bool(plain) or any(map(_familiar, (line, *parents)))


def _familiar(line: str) -> bool:
    name = _NAME.match(line)
    return bool(name and _FAMILIAR.fullmatch(name[1]))
