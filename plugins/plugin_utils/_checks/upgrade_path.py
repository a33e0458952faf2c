# SPDX-License-Identifier: GPL-3.0-or-later
"""The check `upgrade-path`."""

from __future__ import annotations

from .._base import version
from .._base.version import Version
from .._data import kubeadm as releases
from .._data.load import HOW_TO_ADD
from .._fixes.diagnostic import Diagnostic
from .._model.fleet import Cluster
from .._policy.fleet import joined_hosts
from ._api import BRING_IT_UP
from ._kubespray import WithKubespray
from ._registry import Verdicts, check


@check("upgrade-path", severities=("blocker", "unknown"), scope="cluster", kubespray=WithKubespray("kube_version"))
def upgrade_path(cluster: Cluster) -> Verdicts:
    """The target skips a minor release, or is older than the cluster.

    kubeadm upgrades a cluster one minor version at a time, and `--force` does not change that. Downgrades are not
    supported.

    Fix: with `lockstep_through_minors=true`, `kubeadm_upgrade` goes through each minor version in turn. Or make the
    steps one by one: the report opens with [the route](../upgrade.md#several-minor-versions). Each step between needs a
    patch release that the package source offers to all hosts.

    Quiet: an upgrade to this target is half done. A target that is newer than the release data gives *unknown*, and so
    does a cluster whose version cannot be determined. If no control-plane host is read, a worker asks the API server
    for the version, with its own kubeconfig.
    """
    target = cluster.target
    if target is None:
        return
    if cluster.version:
        blockers = list(_blockers(cluster, cluster.version, target))
        yield from blockers
        if blockers:
            return
    elif any(host.node.live or host.node.role == "control_plane" for host in joined_hosts(cluster)):
        yield Diagnostic(
            "unknown", "the cluster's version could not be determined from the API or a manifest", BRING_IT_UP
        )
    elif joined_hosts(cluster) or _control_plane_is_elsewhere(cluster):
        yield Diagnostic(
            "unknown",
            f"the target {target} cannot be compared with the cluster's version: no control-plane host was read, "
            "and no host could ask the API server",
            "Include a control-plane host in the run.",
        )
    yield from _without_patch(cluster) if cluster.walks else ()
    target = cluster.final_target or target
    if target.minor_version > releases.newest_minor_version():
        newest = Version(*releases.newest_minor_version()).short
        summary = f"Kubernetes {target.short} is newer than the release data, which ends at {newest}"
        yield Diagnostic("unknown", summary, f"To learn what it removes and needs, {HOW_TO_ADD}.", found=str(target))


def _control_plane_is_elsewhere(cluster: Cluster) -> bool:
    """Whether hosts that have not joined belong to a control plane that this run did not read."""
    hosts = cluster.hosts
    if any(host.node.role == "control_plane" and not host.node.kubeadm.server for host in hosts):
        return False  # `kubeadm init` can create any version
    if not any(host.options.target_version for host in hosts):
        return False  # kubespray adds a node at the version of its inventory
    joins = any(host.node.kubeadm.server for host in hosts)
    return cluster.is_whole_run and (joins or bool(cluster.left_out) or all(host.node.role == "etcd" for host in hosts))


def _blockers(cluster: Cluster, oldest: Version, target: Version) -> Verdicts:
    newest = max([oldest, *cluster.api_servers.values()])
    stored = cluster.api.stored.version if cluster.api and cluster.api.stored else None
    recorded = version.parse(stored.value) if stored else None
    if target < newest:
        yield Diagnostic(
            "blocker",
            f"the target {target} is older than the cluster, which has an API server at {newest}",
            f"Choose {newest} or a later release. Only a restore from a backup takes a cluster back.",
            found=str(target),
            expected=f"{newest} or later",
        )
    elif _skips(oldest, target):
        steps = [str(step) for step in cluster.route] or [f"{oldest.major}.{oldest.minor + 1}", "...", str(target)]
        remedy = f"Upgrade one minor version at a time: {' -> '.join([str(oldest), *steps])}."
        if cluster.route and not any(host.node.uses_kubespray for host in cluster.hosts):
            remedy += " With lockstep_through_minors=true, kubeadm_upgrade does that in one run."
        yield Diagnostic(
            "blocker",
            f"{oldest} cannot go to {target} in one step",
            remedy,
            found=str(oldest),
            expected=steps[0],
        )
    elif stored and recorded and _skips(recorded, target):
        yield Diagnostic(
            "blocker",
            f"the stored configuration says {recorded}, which kubeadm {target.short} refuses to upgrade from",
            f"The API servers are at {oldest}. Set kubernetesVersion to v{oldest} with "
            "`kubectl -n kube-system edit configmap kubeadm-config`.",
            found=str(recorded),
            expected=str(oldest),
            source=stored.source,
        )


def _skips(start: Version, target: Version) -> bool:
    return target.minor_version > (start.major, start.minor + 1)


def _without_patch(cluster: Cluster) -> Verdicts:
    """package-unavailable names a source that lacks the whole minor version, or that cannot be reached."""
    for step in cluster.steps_ahead[:-1]:
        if step.origin == "not-offered":
            summary = f"no patch release of {step} is offered to all hosts"
            yield Diagnostic("blocker", summary, "Add one to the package source of each host.", expected=str(step))
