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
    """Raise NodeError if the binary rejects the candidates. False: it can be asked only once they are written."""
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
    name, argv = setup["program"], setup["words"]
    # Behind a wrapper script, our arguments might start the daemon itself.
    if not argv or os.path.basename(argv[0]) != name:
        return None
    if name == "kubelet":
        # A later --version=false would cancel ours, and the kubelet would start.
        if any(argument.partition("=")[0] == "--version" for argument in argv):
            raise NodeError("the kubelet's command line has --version, so it cannot be validated")
        return [argv[0], "--version", *argv[1:]]
    if name == "crio":
        return [*argv, "config"]
    if name == "containerd" and _will_exist(setup["config"], candidates):
        return [*argv, "config", "dump"]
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
