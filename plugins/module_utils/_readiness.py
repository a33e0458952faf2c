# SPDX-License-Identifier: GPL-3.0-or-later
"""After a repair that restarted a service, wait until the cluster sees the node Ready."""

import contextlib
import time
from typing import Any, Dict, Optional
from urllib.parse import quote

from . import _kube
from ._process import NodeError

Json = Dict[str, Any]

SECONDS = {True: 120, False: 40}  # by whether the Node was Ready before


def confirm(reply: Json, node: Json) -> Json:
    """`node` has the Node's "name", and "was_ready". One that was Ready and no longer is stops the other hosts."""
    seconds = SECONDS[node["was_ready"]]
    deadline = time.monotonic() + seconds
    while True:
        ready = _is_ready(node["name"])
        if ready:
            return reply
        if time.monotonic() > deadline:
            break
        time.sleep(1)
    if ready is False and node["was_ready"]:
        message = f"The change was made, but after {seconds} s the Node is not Ready again. `rollback` undoes it."
        return dict(reply, outcome="failed", message=message)
    return dict(reply, warnings=[*reply["warnings"], f"After {seconds} s the Node was not seen Ready."])


def _is_ready(name: str) -> Optional[bool]:
    try:
        with contextlib.closing(_kube.Client(_kube.KUBELET_CONF)) as client:
            return _kube.is_ready(client.get("/api/v1/nodes/" + quote(name, safe="")))
    except NodeError:
        return None
