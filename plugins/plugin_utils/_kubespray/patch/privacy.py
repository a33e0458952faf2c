# SPDX-License-Identifier: GPL-3.0-or-later
"""Which lines of an inventory file may be shown. A line that is wrongly held back costs little, so doubt decides."""

from __future__ import annotations

import re

from ..._base.secrets import is_secret_name
from ..._formats.word_diff import is_harmless
from ..document import BOM

_VARIABLE = re.compile(
    r"(?:kube(?:adm|let)?|container|containerd|cri|crio|crictl|runc|cni|calico|etcd|coredns|dns|pod_infra|lockstep)_\w+"
    r"|\w+_(?:repo|dir|version|enabled)"
)
_GROUP = re.compile(r"\[[\w:-]+\]\s*")


def is_variable(name: str) -> bool:
    """Whether a key is one of kubespray's, whose value may be shown if it has a harmless shape."""
    return bool(_VARIABLE.fullmatch(name)) and not is_secret_name(name)


def private_lines(lines: list[str]) -> set[str]:
    """A line is private unless it is known to be harmless, and so are those that it is nested under."""
    private = set()
    above: list[tuple[int, bool]] = []
    for line in lines:
        text = line.removeprefix(BOM)
        if text.strip() in ("", "---") or _GROUP.fullmatch(text):
            continue
        harmless = is_harmless(text, is_variable)
        if not text.lstrip().startswith("#"):
            depth = len(text) - len(text.lstrip(" \t-"))  # a list's dash counts as indentation
            while above and above[-1][0] >= depth:
                above.pop()
            harmless = harmless and (not above or above[-1][1])
            above.append((depth, harmless))
        if not harmless:
            private.add(line)
    return private
