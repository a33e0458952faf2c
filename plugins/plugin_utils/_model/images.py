# SPDX-License-Identifier: GPL-3.0-or-later
"""The images that a host holds, and those that it could pull."""

from __future__ import annotations

from dataclasses import dataclass, field

from .._base import imageref


@dataclass(frozen=True)
class Pull:
    """How a pull by the host's runtime would end. module_utils' `_registry_status.py` lists the statuses."""

    status: str
    detail: str = ""
    digest: str | None = None

    @property
    def works(self) -> bool | None:
        """None where that is not certain."""
        return {"pullable": True, "missing": False, "wrong-architecture": False}.get(self.status)


@dataclass(frozen=True)
class KubeadmTags:
    """What an installed kubeadm, newer than the release data, says of itself."""

    version: str
    repository: str
    pause: str
    etcd: str
    coredns: str


@dataclass(frozen=True)
class Images:
    """Names are in the form of `key`. Of the images that are not Kubernetes' own, only those asked about are here."""

    held: list[str] | None = None  # None: the runtime could not be asked
    pinned: list[str] = field(default_factory=list)
    pulls: dict[str, Pull] = field(default_factory=dict)
    kubeadm: KubeadmTags | None = None
    foreign: dict[str, str] = field(default_factory=dict)  # here, but for this other architecture; not in `held`

    def holds(self, image: str) -> bool:
        return key(image) in (self.held or ())

    def pins(self, image: str) -> bool:
        return key(image) in self.pinned

    def built_for(self, image: str) -> str | None:
        """The architecture of a local image that was built for another. The runtime does not pull over it."""
        return self.foreign.get(key(image))

    def pull(self, image: str) -> Pull | None:
        return self.pulls.get(key(image))

    def can_get(self, image: str) -> bool:
        """Whether the image is certainly here, or certainly pullable."""
        pull = self.pull(image)
        return self.holds(image) or bool(pull and pull.works and not self.built_for(image))

    def lacks(self, image: str) -> bool:
        """Whether the image is certainly neither here nor pullable."""
        pull = self.pull(image)
        if self.built_for(image):  # some images state the wrong architecture
            return pull is not None and pull.status == "wrong-architecture"
        return self.held is not None and not self.holds(image) and pull is not None and pull.works is False


def key(image: str) -> str:
    """The name under which a runtime keeps an image: in full, and by its digest alone if it has one."""
    reference = imageref.parse(image)
    if reference is None:
        return image
    return f"{reference.name}@{reference.digest}" if reference.digest else str(reference)
