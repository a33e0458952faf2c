# SPDX-License-Identifier: GPL-3.0-or-later
"""Work out a cluster's route: one step for each minor version up to the target."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ...module_utils._packaging._dpkg import is_release
from .._base.version import Version, known, parse
from .._data import kubeadm as releases
from .._data import kubespray as kubespray_releases
from .._model.fleet import Cluster
from .._model.node import Node
from .._model.packages import Packages
from .._model.route import Step

MOST_STEPS = 20  # a target that is further off is a typing error


def plan_route(cluster: Cluster, nodes: Sequence[Node], target: Version, *, any_patch: bool) -> list[Step]:
    """Empty if the target is one step away, or out of reach. With `any_patch`, only its minor version was named."""
    today = cluster.version
    if today is None or today.major != target.major or not 0 <= target.minor - today.minor <= MOST_STEPS:
        return []
    stored = _stored_steps(cluster, nodes, target)
    newest = max([today, *cluster.api_servers.values()])
    behind = [step for step in stored if step.version <= today] if cluster.walks else []
    behind = [step if step.version == newest else replace(step, done=True) for step in behind]
    if not behind and target.minor - today.minor < 2:
        return []
    minors = [Version(today.major, minor) for minor in range(today.minor + 1, target.minor + 1)]
    if any(node.uses_kubespray for node in nodes):
        return [_by_kubespray(minor, None if any_patch else target) for minor in minors]
    ahead = [_step(cluster, nodes, minor, stored) for minor in minors]
    if ahead and not any_patch:
        ahead[-1] = Step(target, "target")
    elif not ahead and behind[-1].version != target:
        return []
    return behind + ahead


def _stored_steps(cluster: Cluster, nodes: Sequence[Node], target: Version) -> list[Step]:
    """The steps of an earlier run that still hold. Of a route to another target, that is only the one under way."""
    route = max((node.route for node in nodes if node.route), key=lambda one: one.written_at, default=None)
    if route is None:
        return []
    steps = [Step(known(text), "stored", done=index < route.done) for index, text in enumerate(route.steps)]
    under_way = [step for step in steps if not step.done and step.version == cluster.version]
    # A cluster that is behind a step that was done has been restored from a backup, or built again.
    went_back = any(step.done and cluster.version and cluster.version < step.version for step in steps)
    if steps[-1].version == target and not went_back:
        return steps
    return [step for step in under_way if step.version.minor < target.minor]


def _step(cluster: Cluster, nodes: Sequence[Node], minor: Version, stored: list[Step]) -> Step:
    """A patch release that an API server has already is never changed, and neither is one of the stored route."""
    begun = [version for version in cluster.api_servers.values() if version.short == minor.short]
    kept = next((step for step in stored if step.version.short == minor.short), None)
    if begun and not (kept and kept.version >= max(begun)):
        return Step(max(begun), "api-server")
    if kept:
        return kept
    upgraded = (node for node in nodes if node.kubeadm.joined and node.role != "etcd")
    offers = [_offered(node.packages, minor) for node in upgraded if _is_packaged(node)]
    answers = [offer for offer in offers if offer is not None]
    common = set.intersection(*answers) if answers else set()
    assumed = max(common, default=releases.newest_patch(minor.minor_version) or minor)
    if answers and not common:
        return Step(assumed, "not-offered")
    return Step(assumed, "package-source" if common and len(answers) == len(offers) else "not-asked")


def _is_packaged(node: Node) -> bool:
    return node.packages is not None and "kubelet" in node.packages.installed


def _offered(packages: Packages | None, minor: Version) -> set[Version] | None:
    """The patch releases in which a host's source has all of its packages. None if the source did not answer."""
    offer = packages.offers.get(minor.short) if packages else None
    if packages is None or offer is None:
        return None
    by_package = [
        {version for text in offer.versions.get(name, []) if is_release(text, minor.short) and (version := parse(text))}
        for name in packages.installed
    ]
    found = set.intersection(*by_package)
    return None if not found and offer.problem and not offer.problem.certain else found


def _by_kubespray(minor: Version, target: Version | None) -> Step:
    """kubespray installs its own binaries, so its release decides the patch."""
    named = target if target and target.short == minor.short else None
    through = kubespray_releases.leading_to(minor, named)
    if named:
        return Step(named, "target", kubespray=through)
    if through:
        return Step(kubespray_releases.default_version(through[-1]), "kubespray", kubespray=through)
    return Step(releases.newest_patch(minor.minor_version) or minor, "not-asked")
