# SPDX-License-Identifier: GPL-3.0-or-later
"""Decide where each listed image is read and written, and copy those that are absent."""

from __future__ import annotations

import shutil
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal
from urllib.parse import quote

from .._base import imageref
from .._base.errors import BadInput
from .._base.imageref import ImageRef
from .._policy.images.repositories import UPSTREAM
from .._policy.images.sources import MirroredImage
from . import skopeo
from .skopeo import Failed, Place, Side


@dataclass(frozen=True)
class Places:
    """The user's choices. What is None is as the list has it."""

    mirror_from: str | None = None
    repository: str | None = None
    save_to: Path | None = None
    load_from: Path | None = None


@dataclass(frozen=True)
class Transfer:
    sources: tuple[Place, ...]  # the first that has the image counts
    destination: Place
    digest: str | None  # the one that the cluster asks for, if it names one


@dataclass(frozen=True)
class Result:
    destination: str
    status: Literal["copied", "would copy", "present", "failed"]
    source: str | None = None
    digest: str | None = None
    reason: str | None = None


def registry_of(repository: str) -> str:
    return _parse(f"{repository}/pause").host


def plan(images: Iterable[MirroredImage], places: Places) -> tuple[list[Transfer], list[str]]:
    """Return the transfers, and the images that are left out because their registry is not the cluster's own."""
    transfers: dict[Place, Transfer] = {}
    left_out = []
    for image in images:
        repository, name = places.repository or image.repository, image.destination
        if image.path and not imageref.same_repository(repository, image.repository):
            name = f"{repository}/{image.path}"
        destination = _parse(name)
        is_own = destination.host == registry_of(repository) and destination.host not in map(registry_of, UPSTREAM)
        if not (is_own or (places.save_to and image.path)):
            left_out.append(name)
            continue
        place = _saved(places.save_to, image) if places.save_to else destination
        transfer = Transfer(_sources(image, places), place, _parse(image.source).digest or destination.digest)
        if transfers.setdefault(place, transfer) != transfer:
            raise BadInput(f"the list has two different sources for {name}")
    return list(transfers.values()), list(dict.fromkeys(left_out))


def carry_out(
    transfer: Transfer, source_side: Side, destination_side: Side, *, check: bool, lacking: bool = False
) -> Result:
    """`lacking`: a node has just found the image missing, so a tag that is there has lost a part, such as a layer."""
    destination = transfer.destination
    try:
        there = skopeo.digest(destination, destination_side)
        source, digest = _find(transfer, source_side)
        if there and there != (wanted := digest or transfer.digest or there):
            raise Failed(f"it differs, and is not overwritten: it is {there}, and {source} is {wanted}")
        if there and not (lacking and digest):
            return Result(str(destination), "present", str(source), there)
        if digest is None:
            raise Failed(f"{' or '.join(map(str, transfer.sources))} does not exist")
        if not check:
            _copy(_pinned(source, digest), source_side, destination, destination_side)
            if skopeo.digest(destination, destination_side) != digest:
                raise Failed(f"it was copied, but does not have the digest {digest} of {source}")
    except (Failed, OSError) as error:
        return Result(str(destination), "failed", reason=str(error))
    return Result(str(destination), "would copy" if check else "copied", str(source), digest)


def _parse(name: str) -> ImageRef:
    reference = imageref.parse(name)
    if reference is None:
        raise BadInput(f"{name} is not the name of an image")
    return reference


def _saved(directory: Path, image: MirroredImage) -> Path:
    return directory / "images" / quote(image.source, safe="")


def _sources(image: MirroredImage, places: Places) -> tuple[Place, ...]:
    if places.load_from:
        return (_saved(places.load_from, image),)
    upstream = _parse(image.source)
    if not places.mirror_from:
        return (upstream,)
    # Another mirror may have upstream's directories, or be flat as kubeadm wants it.
    path = str(upstream).partition("/")[2]
    return tuple(_parse(f"{places.mirror_from}/{each}") for each in dict.fromkeys([path, path.rpartition("/")[2]]))


def _pinned(source: Place, digest: str | None) -> Place:
    return replace(source, tag=None, digest=digest) if digest and isinstance(source, ImageRef) else source


def _find(transfer: Transfer, side: Side) -> tuple[Place, str | None]:
    for source in transfer.sources:
        if digest := skopeo.digest(_pinned(source, transfer.digest), side):
            return source, digest
    return transfer.sources[0], None


def _copy(source: Place, source_side: Side, destination: Place, destination_side: Side) -> None:
    """A registry gets the tag last. A directory gets its name last, so that neither ever shows half an image."""
    if isinstance(destination, ImageRef):
        skopeo.copy(source, source_side, destination, destination_side)
        return
    partial = destination.with_name(f".{destination.name}")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(parents=True)
    skopeo.copy(source, source_side, partial, destination_side)
    partial.rename(destination)
