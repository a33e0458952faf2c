# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `node-unreachable`."""

from __future__ import annotations

from .._fixes.diagnostic import Diagnostic
from .._model.fleet import Host
from ._registry import Verdicts, check


@check("node-unreachable", severities=("unknown",), scope="any-host", every_role=True)
def node_unreachable(host: Host) -> Verdicts:
    """A host could not be read, or runs a Kubernetes distribution that is not supported.

    Nothing is known about this host, and the upgrade may fail on it.

    Fix: make `ansible HOST --become -m ping` work. Leave out hosts of other distributions, such as k3s, RKE2 and
    snaps, with `lockstep_hosts` or `--limit`.
    """
    if host.node.unreachable:
        remedy = "Correct that and run again, or leave the host out with --limit."
        yield Diagnostic("unknown", f"the host could not be read: {host.node.unreachable}", remedy)
    elif host.node.distribution:
        yield Diagnostic(
            "unknown",
            f"the host runs {host.node.distribution}, which lockstep.k8s does not support",
            "Leave the host out with --limit or lockstep_hosts, and follow that distribution's upgrade guide.",
            found=host.node.distribution,
        )
