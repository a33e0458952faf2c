# SPDX-License-Identifier: GPL-3.0-or-later
"""Ask the installed kubelet about flags that the release data does not know."""

import os
import re
from typing import List

from .._common._process import run

MAX_FLAGS = 8


def refused(question: str) -> List[str]:
    """`question` is names without their dashes and then the kubelet's path, joined by blanks."""
    names, slash, path = question.partition(" /")
    if not os.path.basename(path).startswith("kubelet"):
        return []
    return [name for name in names.split()[:MAX_FLAGS] if _is_refused(slash.strip() + path, name)]


def _is_refused(kubelet: str, name: str) -> bool:
    # With --version the kubelet starts nothing. The name has no value, so it cannot be --version=false.
    if not re.fullmatch(r"\w[\w.-]*", name):
        return False
    result = run([kubelet, "--version", f"--{name}"])
    return result.status != 0 and "unknown flag" in result.out + result.err
