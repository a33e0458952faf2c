# SPDX-License-Identifier: GPL-3.0-or-later
"""Fetch the target's programs and try them. Nothing stays on the node but pulled images and the cache of programs."""

import os
from typing import Any, Callable, Dict

from ._common import _hangup
from ._common._process import Interrupted, NodeError
from ._common._types import Json
from ._rehearsal import _control_plane_trial, _kubeadm_trial, _kubelet_trial, _programs

_OPERATIONS: Dict[str, Callable[[Any], object]] = {
    "programs": _programs.fetch,
    "kubeadm": _kubeadm_trial.run,
    "kubelet": _kubelet_trial.run,
    "control_plane": _control_plane_trial.run,
}


def rehearse(request: Json) -> object:
    if os.geteuid():
        raise NodeError("a rehearsal needs root: use --become")
    try:
        with _hangup.watching():
            return _OPERATIONS[request["operation"]](request)
    except Interrupted:
        raise NodeError("the rehearsal was interrupted") from None
