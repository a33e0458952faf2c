# SPDX-License-Identifier: GPL-3.0-or-later
"""Repairs that put an image on a node or in a registry. Their steps run before any file is written."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from .._base import imageref
from .._base.errors import CannotRepair
from .._model.images import Images, Pull, key
from .._model.runtime import Runtime
from .._policy.images import pinning
from .._policy.images.needed import pause_in_use
from .._read.registries import routes
from .change_set import ChangeSet


@dataclass(frozen=True)
class PullImage:
    """Pull the image if the node lacks it. The current or wanted pause image is pinned too."""

    image: str

    def apply(self, change_set: ChangeSet) -> None:
        if not change_set.node.live:
            return
        runtime, images = _runtime(change_set), change_set.node.images
        if not images.holds(self.image):
            pull = images.pull(self.image)
            if pull and images.lacks(self.image):
                raise CannotRepair(f"{self.image} cannot be pulled: {pull.detail}")
            _add_step(change_set, f"pull {self.image}", "pull", _valid(self.image))
            _note(change_set, replace(images, held=[*(images.held or ()), key(self.image)]))
        in_use = pause_in_use(change_set.host)
        pauses = filter(None, (change_set.host.wanted.pause_image, in_use.value if in_use else None))
        if key(self.image) in map(key, pauses) and pinning.takes_pin_label(runtime):
            # containerd 1.x pins only what it pulls while that is its setting.
            PinImage(self.image).apply(change_set)


@dataclass(frozen=True)
class TagImage:
    """Give `source` the name `image` on the node. An image that has this name already keeps it."""

    source: str
    image: str

    def apply(self, change_set: ChangeSet) -> None:
        if not change_set.node.live:
            raise CannotRepair("images cannot be tagged under lockstep_root: run this against the host itself")
        _runtime(change_set)
        images = change_set.node.images
        if not images.holds(self.image):
            change = f"tag {self.source} as {self.image} on the node"
            _add_step(change_set, change, "tag", _tag_only(self.image), source=_valid(self.source))
            _note(change_set, replace(images, held=[*(images.held or ()), key(self.image)]))


@dataclass(frozen=True)
class PinImage:
    """Protect the image from garbage collection."""

    image: str

    def apply(self, change_set: ChangeSet) -> None:
        images = change_set.node.images
        if not change_set.node.live or images.pins(self.image):
            return
        runtime = _runtime(change_set)
        if not pinning.takes_pin_label(runtime):
            how = "pins only its pause_image and pinned_images" if pinning.pins(runtime) else "cannot pin an image"
            raise CannotRepair(f"{runtime.name} {runtime.version or ''}".rstrip() + f" {how}")
        _add_step(change_set, f"pin {self.image}", "pin", _valid(self.image))
        _note(change_set, replace(images, pinned=[*images.pinned, key(self.image)]))


@dataclass(frozen=True)
class AliasImage:
    """Give `source` the tag of `image` in the registry. A tag that exists is never overwritten."""

    source: str
    image: str
    any_will_do: bool = False  # whether a tag that holds another image is accepted, and not an error

    def apply(self, change_set: ChangeSet) -> None:
        if not change_set.node.live:
            raise CannotRepair("no registry is contacted under lockstep_root: run this against the host itself")
        source, image = imageref.parse(_valid(self.source)), imageref.parse(_tag_only(self.image))
        if not source or not image or source.name != image.name:
            raise CannotRepair(f"{self.image} can be an alias only of another tag of its name, not of {self.source}")
        router = routes.router(change_set.evidence, change_set.node.runtime)
        route = routes.for_push(router.route(self.image), change_set.registry_auth)
        if "status" in route:
            raise CannotRepair(f"{self.image} cannot be made: {route['detail']}")
        details = {"route": route, "environment": router.environment, "any_will_do": self.any_will_do}
        change = f"give {self.source} the tag {image.tag} in the registry"
        _add_step(change_set, change, "alias", key(self.image), source=key(self.source), **details)
        images = change_set.node.images
        _note(change_set, replace(images, pulls={**images.pulls, key(self.image): Pull("pullable")}))


def _runtime(change_set: ChangeSet) -> Runtime:
    runtime = change_set.node.runtime
    if runtime is None or not runtime.usable:
        raise CannotRepair("the node has no working container runtime")
    return runtime


def _valid(image: str) -> str:
    if imageref.parse(image) is None:
        raise CannotRepair(f"{image} is not an image reference")
    return key(image)


def _tag_only(image: str) -> str:
    if "@" in _valid(image):
        raise CannotRepair(f"{image} names a digest, and only a tag can be made")
    return key(image)


def _add_step(change_set: ChangeSet, change: str, action: str, image: str, **details: Any) -> None:
    if not any((step["action"], step["image"]) == (action, image) for step in change_set.image_steps):
        runtime = routes.runtime_address(change_set.node.runtime)
        change_set.image_steps.append({"action": action, "image": image, "runtime": runtime, **details})
        change_set.changes.append(change)


def _note(change_set: ChangeSet, images: Images) -> None:
    """Let later checks and fixes see the host as the step leaves it."""
    change_set.host = replace(change_set.host, node=replace(change_set.node, images=images))
