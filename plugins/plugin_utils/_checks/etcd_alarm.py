# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `etcd-alarm`."""

from __future__ import annotations

from .._fixes.diagnostic import Diagnostic
from .._model.fleet import Cluster
from ._etcd_members import alarms, members, not_collected
from ._registry import Verdicts, check
from .etcd_quota import how_to_make_room, usage

_DISARM = "Lift the alarm with `etcdctl alarm disarm`."


@check("etcd-alarm", severities=("blocker",), scope="cluster")
def etcd_alarm(cluster: Cluster) -> Verdicts:
    """etcd has raised an alarm: NOSPACE or CORRUPT.

    Until the alarm is disarmed, every write to the cluster fails, kubeadm's too. Under NOSPACE the API server still
    reports that it is ready.

    Fix: for NOSPACE, make room as for [`etcd-quota`](etcd-quota.md). For CORRUPT, replace the member that
    `etcdctl alarm list` names, or [restore a snapshot](../etcd.md#restore). Then run `etcdctl alarm disarm`.
    """
    yield from not_collected(cluster)
    for alarm in alarms(cluster):
        raised = [(host, member) for host, member in members(cluster) if alarm in (member.alarms or ())]
        host, fullest = max(raised, key=lambda pair: (pair[1].size or 0) / (pair[1].quota or float("inf")))
        if alarm == "NOSPACE":
            remedy, found = f"{how_to_make_room(fullest)} {_DISARM}", usage(fullest)
        else:
            remedy, found = (
                f"Replace the member that `etcdctl alarm list` names, or restore a snapshot. {_DISARM}",
                None,
            )
        summary = f"etcd has the alarm {alarm}, and refuses every write"
        yield Diagnostic("blocker", summary, remedy, found, hosts=(host.name,), subject=alarm)
