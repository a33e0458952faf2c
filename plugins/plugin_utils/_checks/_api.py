# SPDX-License-Identifier: GPL-3.0-or-later
"""Shared by the checks that depend on answers from the API server."""

from __future__ import annotations

from collections.abc import Iterator

from .._fixes.diagnostic import ON_A_TREE, Diagnostic, Skip
from .._model.answers import Answers
from .._model.fleet import Cluster, Host
from .._policy.fleet import joined_hosts

NO_CONTROL_PLANE = Skip("no control-plane host was read, and a kubelet may not list the cluster")
NOT_ASKED = Skip("the API server was not asked about this target when the nodes were read")
_ASK_AGAIN = "Audit again. If the request was forbidden, set lockstep_kubeconfig to an administrator's kubeconfig."
BRING_IT_UP = "See cluster-unhealthy, and audit again once the API server answers."


def unanswered(cluster: Cluster, what: str) -> Diagnostic | Skip:
    """Say why `what`, such as `the Nodes`, was not listed. Listing it takes an administrator's credentials."""
    live = [host for host in joined_hosts(cluster) if host.node.live]
    if not live:
        return ON_A_TREE
    admins = [host for host in live if host.node.role == "control_plane" or _asked_as_admin(host)]
    if not admins:
        return NO_CONTROL_PLANE
    names = tuple(host.name for host in admins)
    views = [view for host in admins if (view := host.node.kubeadm.api)]
    if all(view.problem for view in views):
        return Diagnostic(
            "unknown", f"{what} could not be listed: the API server was not reached", BRING_IT_UP, hosts=names
        )
    reasons = [view.admin_problem.message for view in views if view.admin_problem]
    reasons += [problem.message for view in views if (problem := (view.unread or {}).get("nodes"))]
    reasons += [f"{view.kubeconfig} may not read them" for view in views if view.admin]
    reason = reasons[0] if reasons else "there is no admin.conf"
    remedy = "Set lockstep_kubeconfig to an administrator's kubeconfig on a control-plane host."
    return Diagnostic("unknown", f"{what} could not be listed: {reason}", remedy, hosts=names)


def answers(cluster: Cluster) -> Answers:
    """The answers to the questions that are asked once for the cluster."""
    return (cluster.admin and cluster.admin.node.answers) or Answers()


def no_answer(cluster: Cluster, question: str, what: str, host: Host | None = None) -> Diagnostic | Skip:
    """Say why a question about `what`, such as `the drains`, has no answer. `host` is given if each host asks it."""
    host = host or cluster.admin
    if host is None:
        return unanswered(cluster, what)
    problem = host.node.answers.errors.get(question) if host.node.answers else None
    if problem is None:
        return NOT_ASKED
    summary = f"the API server could not be asked about {what}"
    return Diagnostic("unknown", summary, _ASK_AGAIN, problem.message, hosts=(host.name,))


def unread(host: Host | None, what: str, *parts: str) -> Iterator[Diagnostic]:
    """An unknown if `host` reads for its cluster, and the request for one of these parts was refused or failed."""
    api = host.cluster.api if host and host is host.cluster.admin else None
    problems = [api.unread[part] for part in parts if part in api.unread] if api and api.unread else []
    if host and problems:
        yield Diagnostic("unknown", f"{what} could not be read", _ASK_AGAIN, problems[0].message, hosts=(host.name,))


def node_name(host: Host) -> str:
    """The name in the kubelet's certificate, or else the one that the kubelet would register."""
    kubeadm = host.node.kubeadm
    return kubeadm.node_name or (kubeadm.hostname or host.name).lower()


def some(names: list[str], limit: int = 5) -> str:
    """Join the first few names and count the rest, so that the text stays short in a large cluster."""
    return ", ".join(names[:limit]) + (f" and {len(names) - limit} more" if names[limit:] else "")


def _asked_as_admin(host: Host) -> bool:
    return bool(host.node.kubeadm.api and host.node.kubeadm.api.admin)
