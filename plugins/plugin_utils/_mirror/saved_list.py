# SPDX-License-Identifier: GPL-3.0-or-later
"""Read and write mirror.json, which a user may have edited."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from .._base import imageref
from .._base.errors import BadInput
from .._base.shapes import Json
from .._policy.images.sources import FORMAT, MirroredImage

NAME = "mirror.json"


def load(place: Path) -> Json:
    """`place` is the file or its directory."""
    path = place / NAME if place.is_dir() else place
    try:
        document = json.loads(path.read_bytes())
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path} is not JSON, as the {NAME} of an audit is: {error}") from None
    try:
        _validate(document)
    except ValueError as error:
        raise BadInput(f"{path} {error}") from None
    return dict(document)


def images_of(document: Json) -> list[MirroredImage]:
    """An entry that was added by hand needs only a source and a destination."""
    images = []
    for entry in document["images"]:
        directory, _, name = entry["destination"].rpartition("/")
        repository = entry.get("repository", directory)
        images.append(MirroredImage(entry["source"], entry["destination"], repository, entry.get("path", name)))
    return images


def save(directory: Path, document: Json) -> bool:
    """Return whether the file changed."""
    path, content = directory / NAME, (json.dumps(document, indent=2) + "\n").encode()
    try:
        if path.exists() and path.read_bytes() == content:
            return False
        directory.mkdir(parents=True, exist_ok=True)
        path.with_suffix(".partial").write_bytes(content)
        path.with_suffix(".partial").replace(path)
    except OSError as error:
        raise BadInput(f"{path} cannot be written: {error.strerror}") from None
    return True


def _validate(document: Any) -> None:
    if not isinstance(document, dict) or type(document.get("format")) is not int:
        raise ValueError(f"has no format number, so it is not the {NAME} of an audit")
    if document["format"] != FORMAT:
        raise ValueError(f"has the format {document['format']}, and this release of lockstep.k8s reads {FORMAT}")
    for key in ("images", "notes"):
        if not isinstance(document.setdefault(key, []), list):
            raise ValueError(f"has no list under {key}")
    for number, entry in enumerate(document["images"], 1):
        if not isinstance(entry, dict):
            raise ValueError(f"has no mapping as its image {number}")
        forms = {"source": "{}", "destination": "{}", "repository": "{}/pause:1", "path": "registry.example/{}"}
        for key, form in forms.items():
            if (key == "repository" and key not in entry) or (key == "path" and entry.get(key) is None):
                continue
            if not isinstance(entry.get(key), str) or not _is_whole(form.format(entry[key])):
                raise ValueError(f"has no valid {key} in its image {number}: an image is written REGISTRY/NAME:TAG")


def _is_whole(text: str) -> bool:
    """A name that lacks its tag would silently mean `latest`."""
    return imageref.parse(text) is not None and "/" in text and ":" in text.rpartition("/")[2]
