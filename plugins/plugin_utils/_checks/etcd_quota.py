# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `etcd-quota`."""

from __future__ import annotations

from ...module_utils._cluster._etcd import is_full
from ...module_utils._disk import amount
from .._fixes.diagnostic import Diagnostic
from .._model.etcd import EtcdMember
from .._model.fleet import Cluster
from ._etcd_members import alarms, members, not_collected
from ._registry import Verdicts, check

_NEARLY = 0.8


@check("etcd-quota", severities=("blocker", "warning", "unknown"), scope="cluster")
def etcd_quota(cluster: Cluster) -> Verdicts:
    """The database of an etcd member is at its quota, or has reached 80% of it.

    At the quota etcd raises the alarm NOSPACE, and every write to the cluster fails. It is a blocker once less than
    1% of the quota, or 2 MiB, is left for an upgrade's writes.

    Fix: run `etcdctl defrag` on one member at a time; the finding says how much that gives back. If that is not
    enough, delete objects that you do not need, or raise `--quota-backend-bytes` on every member.

    Quiet: the alarm is raised already, which [`etcd-alarm`](etcd-alarm.md) reports.
    """
    yield from not_collected(cluster)
    if "NOSPACE" in alarms(cluster):
        return
    seen = members(cluster)
    for host, member in seen:
        if member.quota_error:
            remedy = "Compare the size in `etcdctl endpoint status` with its --quota-backend-bytes."
            summary = f"the quota of the etcd member {member.name} is not known"
            yield Diagnostic("unknown", summary, remedy, member.quota_error, hosts=(host.name,))
    # The members hold the same data, so one finding names them all, with the figures of the worst.
    near = [(host, member) for host, member in seen if _share(member) >= _NEARLY or _is_full(member)]
    if near:
        worst = max((member for _, member in near), key=lambda member: (_is_full(member), _share(member)))
        yield Diagnostic(
            "blocker" if _is_full(worst) else "warning",
            f"etcd's database is {'at' if _is_full(worst) else 'near'} its quota on "
            + ", ".join(member.name for _, member in near),
            how_to_make_room(worst),
            usage(worst),
            hosts=tuple(dict.fromkeys(host.name for host, _ in near)),
        )


def usage(member: EtcdMember) -> str | None:
    if not (member.size and member.quota and member.quota > 0):
        return None
    spare = amount(max(member.size - (member.in_use or 0), 0))
    return f"{amount(member.size)} of {amount(member.quota)}; defragmenting would give back {spare}"


def how_to_make_room(member: EtcdMember) -> str:
    defragment = "`etcdctl defrag` on one member at a time"
    if member.quota and _share(member) < _NEARLY and not _is_full(member):
        return "The database is within its quota now."
    if member.quota and (member.in_use or 0) < _NEARLY * member.quota <= (member.size or 0):
        return f"Run {defragment}."
    return f"Raise --quota-backend-bytes on every member; or delete objects, compact, and run {defragment}."


def _share(member: EtcdMember) -> float:
    return (member.size or 0) / member.quota if member.quota else 0


def _is_full(member: EtcdMember) -> bool:
    return is_full(member.size or 0, member.in_use or 0, member.quota or 0)
