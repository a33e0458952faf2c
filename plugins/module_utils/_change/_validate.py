# SPDX-License-Identifier: GPL-3.0-or-later
"""Show a service's settings to its real binary, which starts nothing."""

import os
import re
from typing import TYPE_CHECKING, List, Optional

from .._common import _process
from .._common._process import NodeError
from . import _preview

if TYPE_CHECKING:
    from .._common._protocol import Setup


# Early 2.0 releases dump a version 2 file without converting it, so both spellings may appear.
_DUMPED_IMAGE = re.compile(r"""^\s*sandbox(?:_image)? = ["'](.+)["']$""", re.M)


def validate(setup: "Setup", candidates: _preview.Candidates) -> bool:
    """Raise NodeError if the program rejects the candidates. False: it can be asked only once they are written."""
    argv = _command(setup, candidates)
    if argv is None:
        return True
    result = _preview.run(candidates, argv, setup["environment"])
    if result is None:
        return False
    if result.status != 0:
        raise NodeError(f"{setup['program']} rejects the new configuration: {_reason(result)}")
    dumped = _DUMPED_IMAGE.findall(result.out) if setup["program"] == "containerd" else []
    if setup["image"] and dumped and setup["image"] not in dumped:
        raise NodeError(f"containerd would take {dumped[0]} from the new configuration, and not {setup['image']}")
    return True


def _command(setup: "Setup", candidates: _preview.Candidates) -> Optional[List[str]]:
    program, words = setup["program"], setup["words"]
    # Behind a wrapper script, our arguments might start the daemon itself.
    if not words or os.path.basename(words[0]) != program:
        return None
    if program == "kubelet":
        # A later --version=false would cancel ours, and the kubelet would start.
        if any(word.partition("=")[0] == "--version" for word in words):
            raise NodeError("the kubelet's command line has --version, so it cannot be validated")
        return [words[0], "--version", *words[1:]]
    if program == "crio":
        return [*words, "config"]
    if program == "containerd" and _will_exist(setup["config"], candidates):
        return [*words, "config", "dump"]
    return None


def _will_exist(path: Optional[str], candidates: _preview.Candidates) -> bool:
    """containerd 1.x starts without a main file, but cannot dump without one."""
    if path is None:
        return False
    real = os.path.realpath(path)
    return candidates[real] is not None if real in candidates else os.path.exists(real)


def _reason(result: _process.Result) -> str:
    """The line with the error. An old kubelet follows it with its whole usage, and CRI-O logs before it."""
    lines = [
        line for line in result.err.splitlines() if re.search(r"^[EF]\d{4} |^Error|level=fatal|^containerd:", line)
    ]
    return lines[0].strip()[:600] if lines else result.stderr_summary
