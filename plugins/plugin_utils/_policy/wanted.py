# SPDX-License-Identifier: GPL-3.0-or-later
"""Decide the target version of a cluster, and the version, repository and pause image wanted on each host."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from .._base import imageref
from .._base import version as _version
from .._base.errors import BadInput
from .._base.version import Version
from .._data import kubeadm as releases
from .._data.kubeadm import KubeadmRelease
from .._model.base import Setting
from .._model.fleet import Cluster, Wanted
from .._model.node import Node
from .._model.options import Options
from .._model.route import Step
from .images.pause import wanted_pause_image
from .images.repositories import SUCCESSOR, UPSTREAM, upgrade_rewrites
from .route import plan_route


def is_bare_minor(text: str) -> bool:
    return text.count(".") == 1


def set_target(cluster: Cluster, group: Sequence[tuple[Node, Options]], notes: list[str]) -> Step | None:
    """Give the cluster its target and its route. Return the step that the target is, if there is a route."""
    ordered = sorted(group, key=lambda entry: (not entry[0].kubeadm.joined, entry[0].role != "control_plane"))
    nodes = [node for node, _ in ordered if node.role]
    text = next((options.target_version for _, options in ordered if options.target_version), "")
    cluster.walks = bool(ordered[0][1].through_minors) and not any(node.uses_kubespray for node in nodes)
    cluster.target = _target(cluster, ordered)
    if cluster.target:
        cluster.route = plan_route(cluster, nodes, cluster.target, any_patch=is_bare_minor(text))
    step = cluster.steps_ahead[0 if cluster.walks else -1] if cluster.steps_ahead else None
    if step:
        cluster.target = step.version
    if is_bare_minor(text):
        notes.append(f"The target {text} names no patch, so {cluster.final_target} is assumed.")
    return step


def _target(cluster: Cluster, ordered: Sequence[tuple[Node, Options]]) -> Version | None:
    named = [(node, options.target_version) for node, options in ordered if options.target_version]
    if named:
        first, text = named[0]
        target = _with_patch(text, cluster)
        for node, other in named:
            if node.kubeadm.joined and node.role != "etcd" and _with_patch(other, cluster) != target:
                raise BadInput(
                    f"lockstep_target_version is {text} for {first.name} and {other} for {node.name}, "
                    "but they are one cluster"
                )
        return target
    for node, _ in ordered:
        if node.kubespray and node.kubespray.version:
            return _version.parse(node.kubespray.version.value)
    if cluster.version is None and cluster.config and cluster.config.version:
        return _version.parse(cluster.config.version.value)
    return None


def wanted_of(
    node: Node,
    options: Options,
    cluster: Cluster,
    release_of: Callable[[Version], KubeadmRelease | None],
    step: Step | None,
) -> Wanted:
    target = _with_patch(options.target_version, cluster) if options.target_version else cluster.target
    any_patch = is_bare_minor(options.target_version or "")
    # A host that is to join, or a standalone etcd host, may have a target of its own.
    if step and target and cluster.final_target and target.short == cluster.final_target.short:
        target, any_patch = step.version, not step.is_exact
    version = target or _current_version(node, cluster)
    repository = _repository(node, options, cluster, version)
    release, arch = release_of(version) if version else None, node.machine.arch if node.machine else "amd64"
    kubeadm_pause = release.pause_image(repository.value, arch) if release and repository else None
    pause = wanted_pause_image(node, options, target, kubeadm_pause)
    return Wanted(target, version, repository, pause, kubeadm_pause, any_patch)


def _with_patch(text: str, cluster: Cluster) -> Version:
    version = _version.known(text)
    if not is_bare_minor(text):
        return version
    present = [have for have in (cluster.version, *cluster.api_servers.values()) if have]
    newest = releases.newest_patch(version.minor_version) or version
    return max([newest, *(have for have in present if have.minor_version == version.minor_version)])


def _current_version(node: Node, cluster: Cluster) -> Version | None:
    own = _version.parse(node.kubeadm.version) or _version.parse(node.kubelet.version if node.kubelet else None)
    if node.role == "etcd":
        return own
    return cluster.version or (None if node.kubeadm.joined else own)


def _repository(node: Node, options: Options, cluster: Cluster, version: Version | None) -> Setting | None:
    if options.image_repository:
        return Setting(options.image_repository)
    if node.kubespray and node.kubespray.repository:
        return node.kubespray.repository
    given = node.kubeadm.given
    if given and given.repository and (cluster.version is None or node.role == "etcd"):
        return given.repository
    if cluster.repository:
        upgrading = version and cluster.version and cluster.version.minor_version < version.minor_version
        rewritten = upgrading and upgrade_rewrites(cluster.repository.value, version)
        return Setting(SUCCESSOR) if rewritten else cluster.repository
    in_use = node.runtime.sandbox_image if node.runtime else None
    image = imageref.parse(in_use.value) if in_use and in_use.source else None
    # A file for `init` that names no repository says that it is the default.
    says_default = cluster.config is not None and cluster.config.version is not None
    if image and in_use and not says_default and (node.kubeadm.joined or image.repository not in UPSTREAM):
        return Setting(image.repository, in_use.source)
    release = releases.release(version) if version else None
    if release is None and version and version.minor_version > releases.newest_minor_version():
        release = releases.release(Version(*releases.newest_minor_version()))
    return Setting(release.default_repository) if release else None
