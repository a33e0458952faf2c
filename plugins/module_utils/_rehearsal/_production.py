# SPDX-License-Identifier: GPL-3.0-or-later
"""The real control plane comes first. Each function raises NodeError if it cannot spare a second one beside it."""

import time

from .._cluster import _etcd, _kube
from .._cluster._kube_client import Client
from .._common._process import NodeError

_SPARE_MEMORY = 256 << 20
_WATCH_SECONDS = 0.5


def require_room(memory: int) -> None:
    with open("/proc/meminfo") as stream:
        available = next(int(line.split()[1]) << 10 for line in stream if line.startswith("MemAvailable:"))
    if available < memory + _SPARE_MEMORY:
        raise NodeError(f"the host has less than {(memory + _SPARE_MEMORY) >> 20} MiB of memory available")
    state = _etcd.collect(quotas=False) or {"members": None, "error": "this host names no etcd"}
    if state["members"] is None:
        raise NodeError(f"etcd is not known to be at full strength: {state['error']}")
    weak = [member["name"] or member["id"] for member in state["members"] if member["state"] != "healthy"]
    if weak:
        raise NodeError(f"etcd is not at full strength, because these members are not healthy: {', '.join(weak)}")


class RealServer:
    """This host's own API server, which a load balancer would hide."""

    def __init__(self) -> None:
        self._client = Client(_kube.ADMIN_CONF, address=_kube.own_address())
        self._due = time.monotonic()

    def require_ready(self) -> None:
        """Call it as often as you like."""
        if time.monotonic() < self._due:
            return
        try:
            status = self._client.request("GET", "/readyz")[0]
        except NodeError as error:
            raise NodeError(f"this host's real API server is not ready: {error}") from None
        if status != 200:
            raise NodeError(f"this host's real API server is not ready: /readyz answers {status}")
        self._due = time.monotonic() + _WATCH_SECONDS

    def close(self) -> None:
        self._client.close()
