# SPDX-License-Identifier: GPL-3.0-or-later
"""Move a cluster to another image repository."""

from __future__ import annotations

from dataclasses import dataclass

from .._base.errors import CannotRepair
from .._model.base import Setting
from .._policy.images.needed import has_next_step, needed_from, pause_in_use
from .._policy.images.repositories import lies_in, with_moved_overrides
from .change_set import ChangeSet
from .pause_image import SetPauseImage
from .pullable import alias_fix
from .stored_config import set_stored_repository


@dataclass(frozen=True)
class VerifyRepository:
    """Verify that the host can get its images from `repository`, if necessary by adding an alias."""

    repository: str

    def apply(self, change_set: ChangeSet) -> None:
        if not change_set.node.live or not has_next_step(change_set.host):
            return  # nothing can be asked, or the cluster is there already
        needed = needed_from(change_set.host, Setting(self.repository))
        if not needed and change_set.node.role != "etcd":
            raise CannotRepair("the images of this release are not known, so they cannot be verified in the repository")
        for image in needed:
            if change_set.node.images.can_get(image.name):
                continue
            repair = alias_fix(change_set.host, image.name) if image.component == "pause" else None
            if repair is None:
                pull = change_set.node.images.pull(image.name)
                reason = pull.detail if pull else "the registry was not asked"
                raise CannotRepair(f"it is not certain that {image.name} can be pulled: {reason}")
            repair.apply(change_set)


@dataclass(frozen=True)
class StoreRepository:
    """Make the next upgrade pull from `repository`. The host must be able to edit kubeadm's stored configuration."""

    repository: str

    def apply(self, change_set: ChangeSet) -> None:
        VerifyRepository(self.repository).apply(change_set)
        set_stored_repository(change_set, self.repository)
        config = change_set.host.cluster.config
        if config is None:
            return
        moved = with_moved_overrides(config, self.repository)
        for section, before, after in (
            (("dns",), config.dns_repository, moved.dns_repository),
            (("etcd", "local"), config.etcd_repository, moved.etcd_repository),
        ):
            if after and after != before:
                set_stored_repository(change_set, after.value, section)


@dataclass(frozen=True)
class MoveRepository:
    """Move one host to `repository`: its pause image and, on a control plane, kubeadm's stored configuration."""

    repository: str

    def apply(self, change_set: ChangeSet) -> None:
        host = change_set.host
        VerifyRepository(self.repository).apply(change_set)
        in_use, wanted = pause_in_use(host), host.wanted.pause_image
        if in_use and (host.options.pause_image or not lies_in(in_use.value, self.repository)):
            if wanted is None:
                raise CannotRepair("the pause tag of this release is not known: name the image with pause_image")
            SetPauseImage(wanted).apply(change_set)
        kubeadm = host.node.kubeadm
        if kubeadm.joined and (host.node.role == "control_plane" or (kubeadm.api and kubeadm.api.admin)):
            StoreRepository(self.repository).apply(change_set)
