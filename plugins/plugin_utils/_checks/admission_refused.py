# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `admission-refused`."""

from __future__ import annotations

from .._base.errors import present
from .._fixes.diagnostic import Diagnostic
from .._model.dry_runs import Refusal
from .._model.fleet import Cluster
from .._policy import admission
from ._api import answers, no_answer, some
from ._refusals import without_needless_unknowns
from ._registry import Verdicts, check

_REMEDIES = {
    "ResourceQuota": "Raise or remove the quota, or give kube-system a LimitRange with defaults for what it counts.",
    "Namespace": "kube-system must admit privileged pods that set no resources. See its label "
    "pod-security.kubernetes.io/enforce, its LimitRanges and its service accounts.",
    "ConfigMap": "Create it again without `immutable`.",
}
_EXEMPT = "Repair it, or exempt kube-system and kubeadm's objects from it. `kubectl replace --dry-run=server`, or "
_EXEMPT += "`create`, shows its own message."


@check("admission-refused", severities=("blocker", "unknown"), scope="cluster")
def admission_refused(cluster: Cluster) -> Verdicts:
    """A webhook, an admission policy, a quota or Pod Security refuses what kubeadm will write.

    kubeadm first runs a health-check Job, and only says that it did not complete. It rolls back if the control plane's
    new mirror pods are refused. It writes its ConfigMaps, RBAC rules, CoreDNS and kube-proxy after the control plane
    has moved. If their pods are refused, kubeadm succeeds and the rollout removes pods that it cannot replace. The
    audit sends each of these writes as a dry run.

    Fix: repair the object that the finding names, or exempt kube-system from it. A webhook's or a policy's own message
    is not shown, because it can quote a secret.

    Quiet: there is no target, the control planes are upgraded, the phase is skipped or the add-on disabled, or kubeadm
    is told to ignore `CreateJob`.
    """
    if not admission.is_asked(cluster):
        return
    refusals = answers(cluster).admission
    if refusals is None:
        yield no_answer(cluster, "admission", "kubeadm's writes")
        return
    by_cause: dict[tuple[str | None, bool], list[Refusal]] = {}
    for refusal in refusals:
        by_cause.setdefault((refusal.object, refusal.certain), []).append(refusal)
    found = (_diagnostic(alike, (present(cluster.admin).name,)) for alike in by_cause.values())
    yield from without_needless_unknowns("admission-refused", cluster, found)


def _diagnostic(alike: list[Refusal], hosts: tuple[str, ...]) -> Diagnostic:
    first, writes = alike[0], list(dict.fromkeys(write for one in alike for write in one.writes))
    if not first.certain:
        remedy = "Audit again, with an administrator's kubeconfig."
        return Diagnostic(
            "unknown", f"the dry run of {some(writes, 3)} had no answer", remedy, first.detail, hosts=hosts
        )
    return Diagnostic(
        "blocker",
        f"{first.object or 'an admission plugin'} refuses what kubeadm's upgrade writes: {some(writes, 3)}",
        _REMEDIES.get((first.object or "").partition(" ")[0], _EXEMPT),
        found=first.detail,
        hosts=hosts,
        object=first.object,
    )
