# SPDX-License-Identifier: GPL-3.0-or-later
"""The images that a kubeadm release pulls for a cluster, and which host needs which."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

from ..._base import imageref
from ..._base import version as _version
from ..._base.version import Version
from ..._data import kubeadm as releases
from ..._data.facts import holds
from ..._data.kubeadm import KubeadmRelease
from ..._model.base import Setting
from ..._model.fleet import Cluster, Host
from ..._model.kubeadm import CONTROL_PLANE, KubeadmConfig
from ..._model.kubespray import Kubespray
from ..._model.node import Node
from .repositories import moving_to, rebased, repository_in_force, stale_stored_repository, with_moved_overrides

_ON_WORKERS = ("kube-proxy", "coredns")
_VERSIONED_APART = ("coredns", "etcd")

# Finding a release that the data lacks means searching every host, so the result is kept for each cluster.
_asked: WeakKeyDictionary[Cluster, dict[Version, KubeadmRelease | None]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Image:
    component: str
    name: str
    certain: bool = True  # False: this kubeadm may want another tag or path


def release_of(version: Version, nodes: Iterable[Node]) -> KubeadmRelease | None:
    """The images of a kubeadm release. Past the end of our data, an installed kubeadm is asked."""
    row = releases.release(version)
    if not releases.is_newer_than_data(version):
        return row
    for node in nodes:
        tags = node.images.kubeadm
        own = _version.parse(tags.version) if tags else None
        if tags and own and (own == version or (row is None and own.minor_version == version.minor_version)):
            row = KubeadmRelease(
                own, own, tags.pause, tags.coredns, tags.etcd, tags.repository, "default_repository_only"
            )
            if own == version:
                break
    return row


def release_for(host: Host) -> KubeadmRelease | None:
    """The release whose kubeadm decides this host's images."""
    version = host.wanted.version
    if version is None or not releases.is_newer_than_data(version):
        return releases.release(version) if version else None
    known = _asked.setdefault(host.cluster, {})
    if version not in known:
        known[version] = release_of(version, (member.node for member in (host, *host.cluster.hosts)))
    return known[version]


def kubeadm_images(
    release: KubeadmRelease, version: Version, repository: str, config: KubeadmConfig | None = None, arch: str = "amd64"
) -> list[Image]:
    """What `kubeadm config images list` prints, for a kubeadm of the version that it is to install."""
    repository = repository.rstrip("/")
    suffix = f"-{arch}" if release.arch_suffix else ""
    own = (*CONTROL_PLANE, *(() if config and config.proxy_disabled else ("kube-proxy",)))
    images = [Image(name, f"{repository}/{name}{suffix}:v{version}") for name in own]
    if release.coredns and not (config and config.dns_disabled):
        chosen, tag = (_text(config.dns_repository), _text(config.dns_tag)) if config else ("", "")
        directory = _coredns_directory(release, chosen or repository)
        images.append(
            Image("coredns", f"{directory}/coredns:{tag or release.coredns}", bool(tag) or release.covers(version))
        )
    images.append(Image("pause", release.pause_image(repository, arch)))
    if not (config and config.external_etcd):
        chosen, tag = (_text(config.etcd_repository), _text(config.etcd_tag)) if config else ("", "")
        name = f"{chosen or repository}/etcd{suffix}:{tag or release.etcd}"
        images.append(Image("etcd", name, bool(tag) or release.covers(version)))
    return images


def has_next_step(host: Host) -> bool:
    """Whether an upgrade, `init`, `join` or a move to another repository is still to come."""
    return bool(host.wanted.target or not host.node.kubeadm.joined or moving_to(host))


def repositories_to_ask(host: Host) -> list[Setting]:
    """The wanted repository and, until a move is made, the one from which the upgrade would still pull."""
    if host.wanted.repository is None or not has_next_step(host):
        return []
    left = repository_in_force(host) if moving_to(host) and host.wanted.target else None
    return [host.wanted.repository, *([left] if left else [])]


def stored_images(host: Host) -> list[str]:
    """What kubeadm pulls on a control-plane host from a stored repository that kubespray's inventory has left."""
    stored, release, version = stale_stored_repository(host), release_for(host), host.wanted.version
    if not (stored and release and version and host.node.role == "control_plane" and host.node.kubeadm.joined):
        return []
    arch = host.node.machine.arch if host.node.machine else "amd64"
    return [image.name for image in kubeadm_images(release, version, stored.value, host.cluster.config, arch)]


def has_stored_images(host: Host) -> bool:
    """Whether an upgrade from the stored repository is known to find its images on every control-plane host."""
    members = host.cluster.hosts if stale_stored_repository(host) else ()
    return all(member.node.images.can_get(name) for member in members for name in stored_images(member))


def needed_from(host: Host, repository: Setting | None) -> list[Image]:
    """kubeadm pulls its whole list on a control-plane host. A worker runs only what is scheduled on it."""
    if repository is None or host.node.role not in ("control_plane", "worker"):
        return []
    images = listed(host, repository.value)
    if host.node.role == "control_plane":
        return images
    components = (*_ON_WORKERS, "pause") if _may_get_health_job(host) else _ON_WORKERS
    return [image for image in images if image.component in components]


def listed(host: Host, repository: str) -> list[Image]:
    """The whole list of the host's next step, whichever of it the host itself runs."""
    release, version, node = release_for(host), host.wanted.version, host.node
    if release is None or version is None:
        return []
    config = host.cluster.config
    moved = with_moved_overrides(config, repository) if config and moving_to(host) else config
    images = kubeadm_images(release, version, repository, moved, node.machine.arch if node.machine else "amd64")
    if node.kubespray:
        return _of_kubespray(node.kubespray, version, repository, images)
    if config is None and node.kubeadm.joined:
        # The stored configuration, which may override these two, was not read.
        images = [replace(image, certain=False) if image.component in _VERSIONED_APART else image for image in images]
        if not node.kubeadm.pod("etcd"):
            images = [image for image in images if image.component != "etcd"]
    return images


def _of_kubespray(kubespray: Kubespray, version: Version, repository: str, of_kubeadm: list[Image]) -> list[Image]:
    """kubespray deploys CoreDNS and etcd in versions of its own choice, which can be read only from its checkout."""
    if kubespray.images is None or not kubespray.installs(version):
        return [image for image in of_kubeadm if image.component not in _VERSIONED_APART]
    own = kubespray.repository.value if kubespray.repository else repository
    images = [
        Image(name.rpartition("/")[2].partition(":")[0], rebased(name, own, repository)) for name in kubespray.images
    ]
    return images + [image for image in of_kubeadm if image.component == "pause"]


def _may_get_health_job(host: Host) -> bool:
    kubeadm, version = host.node.kubeadm, host.wanted.version
    own = kubeadm.api.own_node if kubeadm.api else None
    upgrades = kubeadm.joined and holds("kubeadm", "runs_health_check_job", version)
    return upgrades and (own is None or own.schedulable)


def _coredns_directory(release: KubeadmRelease, repository: str) -> str:
    nested = release.coredns_nested == "always" or (
        release.coredns_nested == "default_repository_only" and repository == release.default_repository
    )
    return f"{repository}/coredns" if nested else repository


def _text(setting: Setting | None) -> str:
    return setting.value if setting else ""


def pause_in_use(host: Host) -> Setting | None:
    runtime = host.node.runtime
    return runtime.sandbox_image if runtime and runtime.usable and not kubeadm_writes_pause_flag(host) else None


def kubeadm_writes_pause_flag(host: Host) -> bool:
    """Under dockershim `init` and `join` write the kubelet's flag, so its built-in pause image is never used."""
    node, runtime = host.node, host.node.runtime
    if runtime is None or not runtime.usable or not runtime.dockershim or node.kubeadm.joined or node.role == "etcd":
        return False
    return not (runtime.sandbox_image and runtime.sandbox_image.source)


def alias_sources(host: Host, image: str) -> list[str]:
    """Tags of the same name that could replace a missing pause image. The one in use comes first."""
    wanted, setting = imageref.parse(image), pause_in_use(host)
    if wanted is None or wanted.digest:
        return []
    in_use = imageref.parse(setting.value) if setting else None
    today = releases.release(host.cluster.version) if host.cluster.version else None
    tags = [in_use.tag if in_use else None, today.pause if today else None]
    return [f"{wanted.name}:{tag}" for tag in dict.fromkeys(tags) if tag and tag != wanted.tag]
