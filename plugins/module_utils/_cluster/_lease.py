# SPDX-License-Identifier: GPL-3.0-or-later
"""The Lease that a run holds while it changes a cluster."""

import calendar
import time
from typing import TYPE_CHECKING

from .._common._process import NodeError
from .._common._reply import reply
from .._common._types import Json
from . import _apiedit, _kube

if TYPE_CHECKING:
    from .._common._protocol import LockRequest, Reply, UnlockRequest


NAME = "lockstep"
_LEASES = "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases"
_LEASE = f"{_LEASES}/{NAME}"
_TIME = "%Y-%m-%dT%H:%M:%S"


def lock(request: "LockRequest") -> "Reply":
    """Take or renew it for "holder", for "seconds". A holder whose name begins with "takes_over" has ended."""

    def work(client: _kube.Client) -> "Reply":
        found = client.find(_LEASE)
        spec = found["spec"] if found else {}
        holder, left = spec.get("holderIdentity"), _seconds_left(spec)
        if holder and not holder.startswith(request["takes_over"]) and left > 0:
            return reply(
                "refused",
                f"Another run of lockstep.k8s is changing this cluster: {holder}. If that run was killed, wait "
                f"{left // 60 + 1} minutes, or run `kubectl -n kube-system delete lease {NAME}`.",
            )
        if not request["check"]:
            _write(client, found, request)
        return reply("unchanged", "")

    try:
        return _apiedit.with_retries(request["kubeconfig"], work)
    except _kube.ApiError as error:
        if error.status == 403:
            return reply("unchanged", "", [f"Runs from other controllers are not kept out: {error}."])
        return reply("refused", f"The cluster cannot be locked against other runs: {error}.")
    except NodeError as error:
        return reply("refused", f"The cluster cannot be locked against other runs: {error}.")


def unlock(request: "UnlockRequest") -> "Reply":
    def work(client: _kube.Client) -> None:
        found = client.find(_LEASE)
        if found and found["spec"].get("holderIdentity") == request["holder"]:
            client.fetch("DELETE", _LEASE)

    try:
        _apiedit.with_retries(request["kubeconfig"], work, seconds=20)
    except NodeError as error:
        return reply("failed", f"The Lease kube-system/{NAME} is left until it expires: {error}.")
    return reply("unchanged", "")


def _write(client: _kube.Client, found: Json, request: "LockRequest") -> None:
    """Both ways fail with 409 if another run came between, and are then tried again from the read."""
    spec = {
        "holderIdentity": request["holder"],
        "leaseDurationSeconds": request["seconds"],
        "renewTime": time.strftime(_TIME + ".000000Z", time.gmtime()),
    }
    if found:
        metadata = {"resourceVersion": found["metadata"]["resourceVersion"]}
        client.patch(_LEASE, {"metadata": metadata, "spec": spec})
    else:
        client.post(_LEASES, {"metadata": {"name": NAME}, "spec": spec})


def _seconds_left(spec: Json) -> int:
    if not spec.get("renewTime"):
        return 0
    renewed = calendar.timegm(time.strptime(spec["renewTime"][:19], _TIME))
    return int(renewed + spec.get("leaseDurationSeconds", 0) - time.time())
