# SPDX-License-Identifier: GPL-3.0-or-later
"""Which repository a host pulls from, which one it is to move to, and which ones are retired."""

from __future__ import annotations

from dataclasses import replace

from ..._base import imageref
from ..._base.version import Version
from ..._data import kubespray as kubespray_releases
from ..._data.facts import holds
from ..._model.base import Setting
from ..._model.fleet import Host
from ..._model.kubeadm import KubeadmConfig

SUCCESSOR = "registry.k8s.io"

_FROZEN = "k8s.gcr.io"
_ABANDONED = ("gcr.io/google-containers", "gcr.io/google_containers")

UPSTREAM = (SUCCESSOR, _FROZEN, *_ABANDONED)


def retired(name: str) -> str | None:
    """The retired repository that contains this repository or image, if there is one."""
    return next((old for old in (_FROZEN, *_ABANDONED) if f"{name.lower()}/".startswith(f"{old}/")), None)


def never_got(name: str, version: Version | None) -> bool:
    """Whether the repository, or the image's repository, was abandoned before this version was released."""
    return retired(name) in _ABANDONED and holds("kubeadm", "is_missing_from_google_containers", version)


def past_abandoned(name: str, version: Version | None) -> str:
    """The successor's name for a repository or image that never got this version. Any other stays as it is."""
    old = retired(name)
    return rebased(name, old, SUCCESSOR) if old and never_got(name, version) else name


def upgrade_rewrites(repository: str, target: Version | None) -> bool:
    """Whether the target's kubeadm itself replaces this stored repository with the successor."""
    return repository == _FROZEN and holds("kubeadm", "rewrites_k8s_gcr_io", target)


def repository_in_force(host: Host) -> Setting | None:
    """Where the next step pulls from if nothing is repaired. kubespray replaces what kubeadm has stored."""
    kubespray, stored = host.node.kubespray, host.cluster.repository
    if kubespray and kubespray.repository:
        return kubespray.repository
    if stored and upgrade_rewrites(stored.value, host.wanted.target):
        return Setting(SUCCESSOR, stored.source)
    return stored


def reads_stored_config(host: Host) -> bool:
    """Whether kubespray's run upgrades from the stored configuration, and only then replaces it with its own."""
    kubespray, cluster, target = host.node.kubespray, host.cluster, host.wanted.target
    if kubespray is None or cluster.version is None:
        return False
    able = kubespray_releases.installing(target)
    release = kubespray.release or (str(able[-1]) if able else None)
    return kubespray_releases.has(release, "upgrades_from_stored") is not False


def stale_stored_repository(host: Host) -> Setting | None:
    """The stored repository, if kubespray's upgrade will pull from it although the inventory names another."""
    stored, in_force = host.cluster.repository, repository_in_force(host)
    if not (stored and in_force and reads_stored_config(host)) or host.wanted.target in (None, host.cluster.version):
        return None
    return None if imageref.same_repository(stored.value, in_force.value) else stored


def moving_to(host: Host) -> str | None:
    """The value of lockstep_image_repository, as long as the cluster still pulls from another repository."""
    wanted, in_force = host.options.image_repository, repository_in_force(host)
    return wanted if wanted and in_force and not imageref.same_repository(wanted, in_force.value) else None


def lies_in(image: str, repository: str) -> bool:
    """Whether an image is directly in a repository, however either is spelled."""
    reference = imageref.parse(image)
    if reference is None:
        return False
    beside = imageref.parse(f"{repository.rstrip('/')}/{reference.path.rpartition('/')[2]}")
    return beside is not None and beside.name == reference.name


def rebased(name: str, old: str, new: str) -> str:
    """Move an image or repository from `old` to the same place in `new`. A name outside `old` does not change."""
    old = old.rstrip("/")
    return new.rstrip("/") + name.removeprefix(old) if f"{name}/".startswith(f"{old}/") else name


def with_moved_overrides(config: KubeadmConfig, repository: str) -> KubeadmConfig:
    """CoreDNS and etcd move with the cluster if their own repositories are inside the cluster's."""

    def moved(override: Setting | None) -> Setting | None:
        if override is None or config.repository is None:
            return override
        # Where the new repository is a directory of the old one, an override may be there already.
        if f"{override.value}/".startswith(f"{repository}/") and len(repository) > len(config.repository.value):
            return override
        return replace(override, value=rebased(override.value, config.repository.value, repository))

    return replace(config, dns_repository=moved(config.dns_repository), etcd_repository=moved(config.etcd_repository))
